tacet_layer(window PUBLIC tacet_charts PRIVATE tacet_import tacet_export tacet_live tacet_firmware tacet_fleet Qt6::Svg
    FOLDERS ../state)
qt_add_resources(tacet_window icons PREFIX /icons BASE ${PROJECT_SOURCE_DIR}/resources/icons
    FILES ${PROJECT_SOURCE_DIR}/resources/icons/tacet.svg)

file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/LICENSE
    ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/images/*)
qt_add_resources(tacet_window manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR} FILES ${manual})
