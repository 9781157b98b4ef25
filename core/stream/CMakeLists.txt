find_package(Qt6 REQUIRED COMPONENTS SerialPort)

tacet_layer(stream PUBLIC tacet_data tacet_gating tacet_federated PRIVATE Qt6::SerialPort)
