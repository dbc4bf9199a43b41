hornbeam_add_subdirectories()

# Their tests do not run under sanitizers.
if(HORNBEAM_SANITIZE)
  set_target_properties(own-loop own-network twenty48 latent-model pig
                        PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_custom_target(programs)
add_dependencies(programs connect-four hornbeam-chess hornbeam-go)
