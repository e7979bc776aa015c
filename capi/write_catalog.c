/* Writes the op catalogue to standard output. Only the build uses this program. */
#include <stdio.h>

#include "ndops/c_api.h"

int main(void) {
  ndops_bytes* catalog = NULL;
  ndops_error* error = NULL;
  if (ndops_op_catalog(&catalog, &error) != NDOPS_OK) {
    fprintf(stderr, "cannot describe the ops: %s\n", ndops_error_message(error));
    ndops_error_release(error);
    return 1;
  }
  const size_t size = ndops_bytes_size(catalog);
  const int written = fwrite(ndops_bytes_data(catalog), 1, size, stdout) == size;
  ndops_bytes_release(catalog);
  if (!written || fflush(stdout) != 0) {
    perror("cannot write the catalogue");
    return 1;
  }
  return 0;
}
