# Builds the static library with cargo, as the target `credal`:
#
#   set(CREDAL_TARGET thumbv7em-none-eabihf)
#   add_subdirectory(path/to/credal-nostd/ffi credal)
#   target_link_libraries(firmware PRIVATE credal)
cmake_minimum_required(VERSION 3.16)
project(credal LANGUAGES C)

if(NOT CREDAL_TARGET)
  message(FATAL_ERROR "Set CREDAL_TARGET to the Rust target for your core, such as thumbv7em-none-eabihf")
endif()
message(STATUS "credal is built for ${CREDAL_TARGET}, which must match your -mcpu and -mfloat-abi")
find_program(CREDAL_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT CREDAL_CARGO)
  message(FATAL_ERROR "The credal library is built with Rust's cargo, which was not found")
endif()

# CREDAL_CPU selects the kernels of an Armv8-M core, such as cortex-m55.
if(CREDAL_CPU)
  set(flags "-Ctarget-cpu=${CREDAL_CPU}")
endif()
set(library "${CMAKE_CURRENT_BINARY_DIR}/${CREDAL_TARGET}/release/libcredal.a")
add_custom_target(credal_build
  COMMAND "${CMAKE_COMMAND}" -E env "RUSTFLAGS=${flags} ${CREDAL_RUSTFLAGS}"
          "${CREDAL_CARGO}" build --quiet --release --locked --target "${CREDAL_TARGET}"
          --target-dir "${CMAKE_CURRENT_BINARY_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${library}"
  VERBATIM)

add_library(credal STATIC IMPORTED GLOBAL)
add_dependencies(credal credal_build)
set_target_properties(credal PROPERTIES
  IMPORTED_LOCATION "${library}"
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include"
  # Without --gc-sections, every operator is linked. noexecstack quiets a warning of GNU ld.
  INTERFACE_LINK_OPTIONS "-Wl,--gc-sections;-Wl,-z,noexecstack")
