option(Boost_USE_STATIC_LIBS "Link Boost.Context into the host plugin" ON)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)

sickle_add_plugin(host
  SOURCES plugin.cpp device.cpp memory.cpp module.cpp lane.cpp mark.cpp
          affinity.cpp command.cpp command_queue.cpp fiber_stack.cpp machine.cpp thread_pool.cpp timeline.cpp work_group.cpp
  LIBRARIES Boost::context)
# PREFETCHW does nothing on the few processors that lack it.
target_compile_options(sycl-plugin-host PRIVATE -mprfchw)
target_compile_definitions(sycl-plugin-host PRIVATE SICKLE_VERSION="${PROJECT_VERSION}")
