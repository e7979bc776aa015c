/* Writes the op catalogue to standard output, or that of the plug-in which the argument names. */
#include <stdio.h>

#include "ndops/c_api_plugin.h"

int main(int argc, char** argv) {
  if (argc > 2) {
    fputs("usage: ndops_write_catalog [PLUGIN]\n", stderr);
    return 2;
  }
  ndops_bytes* catalog = NULL;
  ndops_error* error = NULL;
  const ndops_status status =
      argc == 2 ? ndops_plugin_load(argv[1], &catalog, &error) : ndops_op_catalog(&catalog, &error);
  if (status != NDOPS_OK) {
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
