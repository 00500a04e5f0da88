# Builds the library with cargo, and offers it as rcacf::shared and rcacf::static.
cmake_minimum_required(VERSION 3.21)
project(rcacf C)

set(RCACF_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(CARGO cargo REQUIRED)
find_package(Threads REQUIRED)

set(built "${RCACF_TARGET_DIR}/release")
set(shared_file "${built}/librcacf_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(static_file "${built}/librcacf_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
add_custom_target(rcacf_cargo ALL
    COMMAND "${CARGO}" build --release --locked --target-dir "${RCACF_TARGET_DIR}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    BYPRODUCTS "${shared_file}" "${static_file}"
    VERBATIM)

foreach(kind shared static)
    string(TOUPPER ${kind} KIND)
    add_library(rcacf::${kind} ${KIND} IMPORTED GLOBAL)
    set_target_properties(rcacf::${kind} PROPERTIES IMPORTED_LOCATION "${${kind}_file}" IMPORTED_NO_SONAME ON)
    target_include_directories(rcacf::${kind} INTERFACE "${PROJECT_SOURCE_DIR}/include")
    add_dependencies(rcacf::${kind} rcacf_cargo)
endforeach()
target_link_libraries(rcacf::static INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)

if(PROJECT_IS_TOP_LEVEL)
    enable_testing()
    foreach(kind shared static)
        add_executable(test_${kind} tests/api.c)
        target_compile_options(test_${kind} PRIVATE -std=c99 -Wall -Wextra -Wpedantic -Werror)
        target_link_libraries(test_${kind} PRIVATE rcacf::${kind} m)
        add_test(NAME ${kind} COMMAND test_${kind})
    endforeach()
endif()
