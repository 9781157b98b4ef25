tacet_layer(live PUBLIC tacet_common tacet_experiment tacet_stream)
