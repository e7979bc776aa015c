#ifndef NDOPS_C_API_PLUGIN_H
#define NDOPS_C_API_PLUGIN_H

#include "ndops/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Loads a shared library of custom ops for the life of the process; loading it again is harmless.
   `catalog`, unless NULL, receives the descriptors of its ops alone, as from ndops_op_catalog. */
NDOPS_API ndops_status ndops_plugin_load(const char* path, ndops_bytes** catalog,
                                         ndops_error** error);

#ifdef __cplusplus
}
#endif

#endif
