// Rules for allocating, copying and filling.
#include <cstring>
#include <random>
#include <thread>

#include "rule.hpp"

namespace sickle::check {
namespace {

using bytes = std::vector<uint8_t>;

bytes noise(std::size_t size, unsigned seed) {
  std::minstd_rand random(seed);
  bytes made(size);
  for (uint8_t& byte : made) byte = random() >> 8;
  return made;
}

/// Memory of any kind, pageable included, that starts out with the given bytes.
class block {
 public:
  block(trial& run, sickle_memory_kind kind, const bytes& content) : run_(run), kind_(kind), pageable_(content) {
    data =
        kind == SICKLE_MEMORY_PAGEABLE ? pageable_.data() : static_cast<uint8_t*>(run.allocate(kind, content.size()));
    if (kind == SICKLE_MEMORY_DEVICE) {
      run.copy(run.first, data, content.data(), content.size());
      run.finish(run.first);
    } else if (kind != SICKLE_MEMORY_PAGEABLE) {
      std::memcpy(data, content.data(), content.size());
    }
  }

  /// Once the lane has finished.
  bytes content() const {
    if (kind_ == SICKLE_MEMORY_DEVICE) return run_.read(run_.first, data, pageable_.size());
    run_.finish(run_.first);
    return {data, data + pageable_.size()};
  }

  uint8_t* data;

 private:
  trial& run_;
  sickle_memory_kind kind_;
  bytes pageable_;
};

void check_alignment(trial& run) {
  for (const sickle_memory_kind kind : run.memory_kinds()) {
    for (uint64_t alignment = 1; alignment <= 256; alignment *= 2) {
      const void* pointer = run.allocate(kind, 3 * alignment + 1, alignment);
      expect(pointer && uintptr_t(pointer) % alignment == 0, name_of(kind), " at ", pointer, " is not aligned to ",
             alignment);
    }
  }
}

sickle_status allocate_too_much(trial& run) {
  void* pointer = nullptr;
  return run.plugin.allocate(run.context, run.device, SICKLE_MEMORY_DEVICE, uint64_t{1} << 60, 8, &pointer);
}

void check_exhaustion(trial& run) {
  const sickle_status status = allocate_too_much(run);
  run.expect_refusal(status, "allocating 2^60 bytes");
  expect(status == SICKLE_OUT_OF_MEMORY, "allocating 2^60 bytes returned status ", status);
  expect_equal(run.read(run.first, run.zeroed(), 1), {0}, "a fill after the failure");
}

void check_error_text_is_per_thread(trial& run) {
  run.expect_refusal(allocate_too_much(run), "allocating 2^60 bytes");
  const char* explanation = run.plugin.last_error();
  const std::string before = explanation;
  std::thread([&] {
    sickle_module module = nullptr;
    run.plugin.module_load(run.context, run.device, 9999, "?", 1, &module);
  }).join();
  expect(before == explanation, "another thread's failure changed the text to: ", explanation);
}

struct box {
  uint64_t extent[3];
  uint64_t destination_pitch[2];
  uint64_t source_pitch[2];

  /// To the last byte, so that a driver that reads whole rows or slices runs off the end.
  uint64_t span(const uint64_t (&pitch)[2]) const {
    return (extent[2] - 1) * pitch[1] + (extent[1] - 1) * pitch[0] + extent[0];
  }

  sickle_copy between(trial& run, uint8_t* destination, const uint8_t* source) const {
    sickle_copy copy = run.describe_copy(destination, source, 1);
    std::memcpy(copy.extent, extent, sizeof extent);
    std::memcpy(copy.destination_pitch, destination_pitch, sizeof destination_pitch);
    std::memcpy(copy.source_pitch, source_pitch, sizeof source_pitch);
    return copy;
  }
};

constexpr box row_of(uint64_t size) { return {{size, 1, 1}, {size, size}, {size, size}}; }

void check_copy(trial& run, sickle_memory_kind to, sickle_memory_kind from, const box& shape) {
  constexpr uint64_t destination_offset = 5, source_offset = 3, guard_size = 7;
  const bytes original = noise(source_offset + shape.span(shape.source_pitch), 1);
  bytes wanted = noise(destination_offset + shape.span(shape.destination_pitch) + guard_size, 2);
  const block source(run, from, original), destination(run, to, wanted);
  const sickle_copy copy = shape.between(run, destination.data + destination_offset, source.data + source_offset);
  SICKLE_CALL(run, copy, run.first, &copy, nullptr);
  for (uint64_t slice = 0; slice < shape.extent[2]; ++slice) {
    for (uint64_t row = 0; row < shape.extent[1]; ++row) {
      std::memcpy(&wanted[destination_offset + slice * shape.destination_pitch[1] + row * shape.destination_pitch[0]],
                  &original[source_offset + slice * shape.source_pitch[1] + row * shape.source_pitch[0]],
                  shape.extent[0]);
    }
  }
  expect_equal(destination.content(), wanted,
               text(shape.extent[0], " x ", shape.extent[1], " x ", shape.extent[2], " bytes from ", name_of(from),
                    " to ", name_of(to), ", at offset ", destination_offset));
}

void check_copies(trial& run, std::initializer_list<box> shapes) {
  std::vector<sickle_memory_kind> kinds = run.memory_kinds();
  kinds.push_back(SICKLE_MEMORY_PAGEABLE);
  for (const box& shape : shapes) {
    for (const sickle_memory_kind to : kinds) {
      for (const sickle_memory_kind from : kinds) check_copy(run, to, from, shape);
    }
  }
}

void check_plain_copies(trial& run) { check_copies(run, {row_of(1), row_of(4097), row_of(700'001)}); }

void check_strided_copies(trial& run) {
  check_copies(run, {
                        {{13, 5, 1}, {17, 85}, {29, 145}},                // Rows.
                        {{13, 5, 3}, {17, 119}, {29, 174}},               // Rows and slices.
                        {{13, 1, 4}, {17, 34}, {13, 39}},                 // Slices of one row.
                        {{8, 4, 3}, {8, 40}, {8, 32}},                    // Rows without gaps.
                        {{8, 4, 3}, {9, 36}, {11, 44}},                   // Slices without gaps.
                        {{8, 4, 3}, {8, 32}, {8, 32}},                    // No gaps.
                        {{3001, 20, 5}, {3003, 63'063}, {3001, 66'022}},  // Enough to be shared among threads.
                    });
}

void check_distant_rows(trial& run) {
  constexpr uint64_t pitch = (uint64_t{1} << 31) + 64, width = 16;
  if (run.info.max_allocation_size < 2 * pitch) throw skipped("the device has too little memory");
  auto* distant = static_cast<uint8_t*>(run.allocate(SICKLE_MEMORY_DEVICE, pitch + width));
  const bytes wanted = noise(2 * width, 3);
  const block source(run, SICKLE_MEMORY_DEVICE, wanted);
  const sickle_copy copy =
      box{{width, 2, 1}, {pitch, 2 * pitch}, {width, 2 * width}}.between(run, distant, source.data);
  SICKLE_CALL(run, copy, run.first, &copy, nullptr);
  expect_equal(run.read(run.first, distant + pitch, width), bytes(wanted.begin() + width, wanted.end()),
               "the second row");
}

void check_fills(trial& run) {
  for (const sickle_memory_kind kind : run.memory_kinds()) {
    for (const uint32_t size : {1, 2, 4}) {
      for (const auto& [count, value] : {std::pair{1U, 0x8192a3b4U}, {1001U, 0x5a5a5a5aU}, {300'007U, 0x01020304U}}) {
        bytes wanted = noise((count + 2) * size, 4);
        const block filled(run, kind, wanted);
        run.fill(run.first, filled.data + size, count, size, value);
        for (uint32_t index = 1; index <= count; ++index) std::memcpy(&wanted[index * size], &value, size);
        expect_equal(filled.content(), wanted, text(count, " elements of ", size, " bytes in ", name_of(kind)));
      }
    }
  }
}

void check_prefetch(trial& run) {
  const auto* table = static_cast<const sickle_prefetch_extension*>(run.plugin.extension(SICKLE_EXTENSION_PREFETCH));
  if (!table || !run.has(SICKLE_HAS_SHARED_MEMORY)) throw skipped("the device does not prefetch");
  const bytes wanted = noise(100'000, 5);
  const block shared(run, SICKLE_MEMORY_SHARED, wanted);
  const sickle_mark done = run.mark();
  require_ok(run.plugin, table->prefetch(run.first, shared.data + 1, wanted.size() - 1, done), "prefetch");
  SICKLE_CALL(run, mark_wait, done);
  expect_equal(shared.content(), wanted, "shared memory");
}

}  // namespace

const std::vector<device_rule> memory_rules = {
    {"allocations have the alignment asked for", check_alignment},
    {"an allocation that is too large fails, and the context stays usable", check_exhaustion},
    {"each thread has its own last_error", check_error_text_is_per_thread},
    {"a copy moves all of its bytes and no others", check_plain_copies},
    {"a strided copy moves its rows and spares the gaps", check_strided_copies},
    {"a copy takes a pitch beyond 2 GiB", check_distant_rows},
    {"a fill writes all of its elements and no others", check_fills},
    {"a prefetch leaves the data as it is", check_prefetch},
};

}  // namespace sickle::check
