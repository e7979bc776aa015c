#pragma once

// Marks scalar code that every device's kernels share.
#ifdef __CUDACC__
#define NDOPS_HOST_DEVICE __host__ __device__
#else
#define NDOPS_HOST_DEVICE
#endif
