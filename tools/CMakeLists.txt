sickle_add_subdirectories()
