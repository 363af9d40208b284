# A program for QEMU's mps2-an386. MODEL is the folder that `host-train export --format c` wrote.
cmake_minimum_required(VERSION 3.16)

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(example LANGUAGES C)

set(MODEL "" CACHE PATH "The folder with model.c and model.h")
set(FLOAT_ABI hard CACHE STRING "hard or soft")
set(MAIN main.c CACHE STRING "The program")
if(NOT EXISTS "${MODEL}/model.c")
  message(FATAL_ERROR "Pass -DMODEL=DIR, where `host-train export --format c --out DIR` wrote")
endif()

# The library must pass floats as the C code does.
if(FLOAT_ABI STREQUAL hard)
  set(CREDAL_TARGET thumbv7em-none-eabihf)
else()
  set(CREDAL_TARGET thumbv7em-none-eabi)
endif()
add_subdirectory(.. credal)

set(core -mcpu=cortex-m4 -mthumb -mfloat-abi=${FLOAT_ABI})
add_executable(example "${MAIN}" start.c "${MODEL}/model.c")
target_include_directories(example PRIVATE "${MODEL}")
target_compile_options(example PRIVATE ${core} -std=c99 -Os -Wall -Wextra -Wpedantic -Werror)
# Standard input and output go to QEMU's, by semihosting.
target_link_options(example PRIVATE ${core} --specs=rdimon.specs -Wl,--section-start=.vectors=0 -Wl,--undefined=vectors)
target_link_libraries(example PRIVATE credal)
