# libsycl.
