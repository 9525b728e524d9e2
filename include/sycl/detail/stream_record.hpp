// What a kernel leaves for each operand of a sycl::stream. Only the host turns it into text.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sycl/detail/export.hpp>

namespace sycl {

class handler;

enum class stream_manipulator {
  flush,
  dec,
  hex,
  oct,
  noshowbase,
  showbase,
  noshowpos,
  showpos,
  endl,
  fixed,
  scientific,
  hexfloat,
  defaultfloat
};

namespace detail {

enum class stream_operand : std::uint8_t {
  manipulator,
  precision,
  width,
  boolean,
  character,
  int16,
  int32,
  int64,
  natural,
  float32,
  float64,
  address,
  text,           ///< The value is its length. Its characters fill the next records, as far as there is room.
  punctuation,    ///< The same, but no width applies to it.
  statement_end,  ///< Takes back the work-item's latest manipulator that is not a flush.
  list            ///< The value counts its elements. They are the next records, if there is room for all.
};

constexpr bool is_flush(stream_operand what, int value) {
  return what == stream_operand::manipulator &&
         (value == int(stream_manipulator::flush) || value == int(stream_manipulator::endl));
}

/// In the first record of a stream, `value` counts the records claimed after it, those that found no room included.
struct stream_record {
  std::uint64_t value;
  std::uint64_t source;  ///< The work-item's number, then a stream_operand in the low byte.
};

constexpr std::size_t records_for_text(std::size_t length) {
  return (length + sizeof(stream_record) - 1) / sizeof(stream_record);
}

/// Device memory for the counting record and `capacity` more, which is printed before the group's event completes.
SICKLE_API stream_record* attach_stream(handler& group, std::size_t capacity);

}  // namespace detail
}  // namespace sycl
