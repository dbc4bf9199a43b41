add_executable(latent-model main.cpp)
target_link_libraries(latent-model PRIVATE hornbeam::hornbeam)
target_compile_options(latent-model PRIVATE -O0)
