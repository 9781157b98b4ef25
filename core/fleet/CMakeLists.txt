find_package(PkgConfig REQUIRED)
pkg_check_modules(Mosquitto REQUIRED IMPORTED_TARGET GLOBAL libmosquitto>=2.0)
find_package(Qt6 REQUIRED COMPONENTS SerialPort)

tacet_layer(fleet PUBLIC tacet_federated PRIVATE PkgConfig::Mosquitto Qt6::Network Qt6::SerialPort)
if(NOT TARGET tacet_stream)
    add_subdirectory(../stream stream)
endif()
