ndops_add_layer(USES core LIBRARIES ndops_simd JPEG::JPEG PNG::PNG OPTIMIZE)
