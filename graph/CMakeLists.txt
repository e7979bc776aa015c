ndops_add_layer(USES core ops)
