# The same project for make: CXX compiles and links, and sycl++ compiles the kernels.
SYCL_CXX := $(shell pkg-config --variable=compiler sycl)
CXXFLAGS += -std=c++17 $(shell pkg-config --cflags sycl)
LDLIBS += $(shell pkg-config --libs sycl)

saxpy: main.o saxpy.o
	$(CXX) $^ -o $@ $(LDLIBS)

saxpy.o: CXX = $(SYCL_CXX)
