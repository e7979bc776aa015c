ndops_add_layer(USES core ops CUT_AT rewrite)
