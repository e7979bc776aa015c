ndops_add_layer(USES core LIBRARIES ndops_simd OPTIMIZE)
