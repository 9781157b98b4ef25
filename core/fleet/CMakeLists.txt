find_package(PkgConfig REQUIRED)
pkg_check_modules(Mosquitto REQUIRED IMPORTED_TARGET GLOBAL libmosquitto>=2.0)

tacet_layer(fleet PUBLIC tacet_federated PRIVATE PkgConfig::Mosquitto Qt6::Network tacet_stream)
if(NOT TARGET tacet_stream)
    add_subdirectory(../stream stream)
endif()
