ndops_add_layer(USES core CUT_AT image linalg reduce)
