// The test driver is only worth passing if it does reorder commands, and does refuse what is forbidden.
#include <gtest/gtest.h>
#include <level_zero/ze_api.h>

#include <array>

namespace {

class test_driver : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(zeInit(0), ZE_RESULT_SUCCESS);
    uint32_t one = 1;
    ze_driver_handle_t driver = nullptr;
    zeDriverGet(&one, &driver);
    zeDeviceGet(driver, &one, &device);
    const ze_context_desc_t plain{ZE_STRUCTURE_TYPE_CONTEXT_DESC, nullptr, 0};
    ASSERT_EQ(zeContextCreateEx(driver, &plain, 1, &device, &context), ZE_RESULT_SUCCESS);

    const ze_command_queue_desc_t queue{
        ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr, 0, 0, 0, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
        ZE_COMMAND_QUEUE_PRIORITY_NORMAL};
    ASSERT_EQ(zeCommandListCreateImmediate(context, device, &queue, &list), ZE_RESULT_SUCCESS);
    const ze_event_pool_desc_t visible{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 3};
    ASSERT_EQ(zeEventPoolCreate(context, &visible, 0, nullptr, &pool), ZE_RESULT_SUCCESS);
    for (uint32_t index = 0; ze_event_handle_t* event : {&gate, &first, &last})
      ASSERT_EQ(create_event(index++, event), ZE_RESULT_SUCCESS);
    const ze_host_mem_alloc_desc_t host{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, nullptr, 0};
    ASSERT_EQ(zeMemAllocHost(context, &host, sizeof(int), alignof(int), &cell), ZE_RESULT_SUCCESS);
    // Nothing runs until the gate opens.
    ASSERT_EQ(zeCommandListAppendBarrier(list, nullptr, 1, &gate), ZE_RESULT_SUCCESS);
  }

  ze_result_t create_event(uint32_t index, ze_event_handle_t* event) const {
    const ze_event_desc_t wanted{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, index, ZE_EVENT_SCOPE_FLAG_HOST, 0};
    return zeEventCreate(pool, &wanted, event);
  }

  ze_result_t store(int value, ze_event_handle_t signalled = nullptr, ze_event_handle_t awaited = nullptr) const {
    return zeCommandListAppendMemoryFill(list, cell, &value, sizeof value, sizeof value, signalled, awaited ? 1 : 0,
                                         &awaited);
  }

  int final_value() const {
    zeCommandListAppendBarrier(list, last, 0, nullptr);
    zeEventHostSignal(gate);
    EXPECT_EQ(zeEventHostSynchronize(last, UINT64_MAX), ZE_RESULT_SUCCESS);
    return *static_cast<int*>(cell);
  }

  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;
  ze_command_list_handle_t list = nullptr;
  ze_event_pool_handle_t pool = nullptr;
  ze_event_handle_t gate = nullptr, first = nullptr, last = nullptr;
  void* cell = nullptr;
};

TEST_F(test_driver, runs_unordered_commands_backwards) {
  store(1);
  store(2);
  EXPECT_EQ(final_value(), 1);
}

TEST_F(test_driver, keeps_the_order_of_an_event) {
  store(1, first);
  store(2, nullptr, first);
  EXPECT_EQ(final_value(), 2);
}

TEST_F(test_driver, keeps_the_order_of_a_barrier) {
  store(1);
  zeCommandListAppendBarrier(list, nullptr, 0, nullptr);
  store(2);
  EXPECT_EQ(final_value(), 2);
}

TEST_F(test_driver, lets_commands_pass_those_before_a_barrier_that_names_events) {
  store(1);
  zeCommandListAppendBarrier(list, nullptr, 1, &gate);
  store(2);
  EXPECT_EQ(final_value(), 1);
}

TEST_F(test_driver, refuses_to_end_what_an_unfinished_command_uses) {
  store(1, first);
  for (const ze_result_t result : {zeEventHostReset(gate), zeEventDestroy(first), zeEventPoolDestroy(pool),
                                   zeMemFree(context, cell), zeCommandListDestroy(list), zeContextDestroy(context)})
    EXPECT_EQ(result, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  EXPECT_EQ(final_value(), 1);
  EXPECT_EQ(zeEventDestroy(first), ZE_RESULT_SUCCESS);
  EXPECT_EQ(zeEventQueryStatus(first), ZE_RESULT_ERROR_INVALID_ARGUMENT);
}

TEST_F(test_driver, refuses_misused_events) {
  store(1, first);
  EXPECT_EQ(store(2, first), ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  ze_kernel_timestamp_result_t times{};
  EXPECT_EQ(zeEventQueryKernelTimestamp(first, &times), ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  ze_event_handle_t twin = nullptr;
  EXPECT_EQ(create_event(0, &twin), ZE_RESULT_ERROR_INVALID_ARGUMENT);
}

TEST_F(test_driver, refuses_commands_that_do_not_fit_their_memory) {
  const std::array<char, 8> bytes{};
  EXPECT_EQ(zeCommandListAppendMemoryCopy(list, cell, bytes.data(), bytes.size(), nullptr, 0, nullptr),
            ZE_RESULT_ERROR_INVALID_SIZE);
  EXPECT_EQ(zeCommandListAppendMemoryFill(list, cell, bytes.data(), 3, 3, nullptr, 0, nullptr),
            ZE_RESULT_ERROR_INVALID_SIZE);
  EXPECT_EQ(zeCommandListAppendMemoryCopy(list, cell, cell, 1, nullptr, 0, nullptr),
            ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
}

TEST_F(test_driver, sits_under_the_loaders_validation_layer) {
  const ze_context_desc_t unknown_flag{ZE_STRUCTURE_TYPE_CONTEXT_DESC, nullptr, 1 << 20};
  ze_context_handle_t other = nullptr;
  EXPECT_EQ(zeContextCreateEx(reinterpret_cast<ze_driver_handle_t>(device), &unknown_flag, 0, nullptr, &other),
            ZE_RESULT_ERROR_INVALID_ENUMERATION);
}

}  // namespace
