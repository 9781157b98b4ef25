tacet_layer(firmware PUBLIC tacet_support tacet_gating tacet_federated PRIVATE tacet_energy)

# An installed program carries the templates, the boards, and the very device headers that it was built from.
file(GLOB_RECURSE templates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/firmware/*)
qt_add_resources(tacet_firmware firmware PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${templates})
file(GLOB device_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/device/*.h)
qt_add_resources(tacet_firmware device PREFIX / BASE ${PROJECT_SOURCE_DIR}/core FILES ${device_headers})
file(GLOB fleet_templates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/fleet/*)
qt_add_resources(tacet_firmware fleet PREFIX /firmware/templates BASE ${PROJECT_SOURCE_DIR}/resources FILES ${fleet_templates})
