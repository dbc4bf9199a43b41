# The C interface has an option of its own, and the web page is a project of its own.
hornbeam_add_subdirectories(c web)

# Their tests do not run under sanitizers.
if(HORNBEAM_SANITIZE)
  set_target_properties(own-loop own-network twenty48 latent-model pig
                        PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_custom_target(programs)
add_dependencies(programs connect-four hornbeam-chess hornbeam-go)
