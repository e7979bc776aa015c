ndops_add_layer(USES core blas LIBRARIES ndops_simd JPEG::JPEG PNG::PNG OPTIMIZE
  CUT_AT elementwise index)
