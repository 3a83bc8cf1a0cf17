cmake_minimum_required(VERSION 3.25)
project(shop LANGUAGES CXX)

find_package(tropism 0.1 REQUIRED)

add_executable(shop shop.cpp)
target_link_libraries(shop PRIVATE tropism::tropism)
