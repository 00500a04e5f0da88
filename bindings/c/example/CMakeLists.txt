cmake_minimum_required(VERSION 3.21)
project(track CXX)

find_package(OpenCV REQUIRED COMPONENTS core videoio)
add_subdirectory(.. rcacf)

add_executable(track track.cpp)
target_compile_features(track PRIVATE cxx_std_17)
target_link_libraries(track PRIVATE rcacf::static ${OpenCV_LIBS})
