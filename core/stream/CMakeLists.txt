find_package(Qt6 REQUIRED COMPONENTS SerialPort)

tacet_layer(stream PUBLIC tacet_data tacet_gating tacet_federated PRIVATE Qt6::SerialPort)

qt_add_resources(tacet_stream logger PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
    FILES ${PROJECT_SOURCE_DIR}/resources/logger/Logger.ino)
