find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_path(LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)

tacet_layer(data PUBLIC tacet_support PRIVATE LibArchive::LibArchive ZLIB::ZLIB Eigen3::Eigen ${LIBCSV_LIBRARY})
target_include_directories(tacet_data SYSTEM PRIVATE ${LIBCSV_INCLUDE_DIR})

file(GLOB recipes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/datasets/*.json)
qt_add_resources(tacet_data datasets PREFIX /datasets BASE ${PROJECT_SOURCE_DIR}/datasets FILES ${recipes})

# Eigen is slow to compile, so the files that use it are not built again with the rest.
set_source_files_properties(samples/discriminant.cpp samples/turning.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
