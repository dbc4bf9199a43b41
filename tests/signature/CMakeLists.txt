# A change that moves the signature says why in its commit; see docs/internals/contributing.md.
hornbeam_add_test(signature LIBRARIES hornbeam_test_backends)
target_compile_definitions(test-signature PRIVATE HORNBEAM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Fused multiply-adds round differently, and only some processors have them.
target_compile_options(test-signature PRIVATE -ffp-contract=off)
