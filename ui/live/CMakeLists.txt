tacet_layer(live PUBLIC tacet_common tacet_experiment PRIVATE tacet_stream)
