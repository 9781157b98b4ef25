set(CMAKE_AUTOMOC ON)
if(NOT MSVC)
    # Widget code spends its time inside Qt; optimising it further only slows the build.
    add_compile_options($<$<CONFIG:Release>:-O1>)
endif()

foreach(folder common charts import export live window)
    add_subdirectory(${folder})
endforeach()
