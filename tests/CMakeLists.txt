add_subdirectory(support)

# A test that cannot run exits with 77 and sets SKIP_RETURN_CODE, so that CTest lists it as skipped.
