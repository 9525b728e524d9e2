#include "runtime/stream/stream_text.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <sstream>
#include <string_view>
#include <utility>
#include <vector>

namespace sycl::detail {
namespace {

struct style {
  std::ios::fmtflags flags = std::ios::dec | std::ios::boolalpha;
  int precision = 6;
  int width = 0;
};

/// What one work-item has written since its last flush.
struct statement : style {
  std::string text;
  std::vector<style> earlier;  ///< Before each manipulator that still holds.
};

class stream_printer {
 public:
  stream_printer() { formatter_.imbue(std::locale::classic()); }

  /// Takes one operand off the front of `records`.
  void take(std::span<const stream_record>& records) {
    const auto [value, source] = records.front();
    records = records.subspan(1);
    const auto pending = statements_.try_emplace(source >> 8).first;
    statement& current = pending->second;

    const auto what = static_cast<stream_operand>(source & 0xff);
    if (what <= stream_operand::width && !is_flush(what, static_cast<int>(value))) current.earlier.push_back(current);
    switch (what) {
      case stream_operand::manipulator:
        if (apply(static_cast<stream_manipulator>(value), current)) {
          flushed_ += std::exchange(current.text, {});
          if (current.earlier.empty()) statements_.erase(pending);
        }
        break;
      case stream_operand::statement_end:
        if (current.earlier.empty()) break;
        static_cast<style&>(current) = current.earlier.back();
        current.earlier.pop_back();
        break;
      case stream_operand::precision: current.precision = static_cast<int>(value); break;
      case stream_operand::width: current.width = static_cast<int>(value); break;
      case stream_operand::boolean: format(current, value != 0); break;
      case stream_operand::character: format(current, static_cast<char>(value)); break;
      case stream_operand::int16: format(current, static_cast<std::int16_t>(value)); break;
      case stream_operand::int32: format(current, static_cast<std::int32_t>(value)); break;
      case stream_operand::int64: format(current, static_cast<std::int64_t>(value)); break;
      case stream_operand::natural: format(current, value); break;
      case stream_operand::float32: format(current, std::bit_cast<float>(static_cast<std::uint32_t>(value))); break;
      case stream_operand::float64: format(current, std::bit_cast<double>(value)); break;
      case stream_operand::address: format(current, reinterpret_cast<const void*>(value)); break;
      case stream_operand::list:
        if (value > records.size()) {
          records = {};
          break;
        }
        for (std::uint64_t i = 0; i < value; ++i) {
          current.text += i == 0 ? "{" : ", ";
          take(records);
        }
        current.text += '}';
        break;
      case stream_operand::text:
      case stream_operand::punctuation: {
        const std::string_view text(reinterpret_cast<const char*>(records.data()),
                                    std::min(value, records.size_bytes()));
        records = records.subspan(records_for_text(text.size()));
        if (what == stream_operand::text) {
          format(current, text);
        } else {
          current.text += text;
        }
      }
    }
  }

  /// The end of the kernel flushes every work-item.
  std::string finish() && {
    for (const auto& [work_item, unflushed] : statements_) flushed_ += unflushed.text;
    return std::move(flushed_);
  }

 private:
  /// Returns whether the manipulator flushes.
  static bool apply(stream_manipulator manipulator, statement& current) {
    using std::ios;
    const auto set = [&](ios::fmtflags field, ios::fmtflags choice) {
      current.flags = (current.flags & ~field) | choice;
    };
    switch (manipulator) {
      case stream_manipulator::endl: current.text += '\n'; return true;
      case stream_manipulator::flush: return true;
      case stream_manipulator::dec: set(ios::basefield, ios::dec); break;
      case stream_manipulator::hex: set(ios::basefield, ios::hex); break;
      case stream_manipulator::oct: set(ios::basefield, ios::oct); break;
      case stream_manipulator::noshowbase: current.flags &= ~ios::showbase; break;
      case stream_manipulator::showbase: current.flags |= ios::showbase; break;
      case stream_manipulator::noshowpos: current.flags &= ~ios::showpos; break;
      case stream_manipulator::showpos: current.flags |= ios::showpos; break;
      case stream_manipulator::fixed: set(ios::floatfield, ios::fixed); break;
      case stream_manipulator::scientific: set(ios::floatfield, ios::scientific); break;
      case stream_manipulator::hexfloat: set(ios::floatfield, ios::floatfield); break;
      case stream_manipulator::defaultfloat: current.flags &= ~ios::floatfield; break;
    }
    return false;
  }

  template <typename T>
  void format(statement& current, T value) {
    formatter_.str({});
    formatter_.flags(current.flags);
    formatter_.precision(current.precision);
    formatter_.width(current.width);
    formatter_ << value;
    current.text += formatter_.view();
  }

  std::ostringstream formatter_;
  std::map<std::uint64_t, statement> statements_;
  std::string flushed_;
};

}  // namespace

std::string stream_text(std::span<const stream_record> records) {
  stream_printer printer;
  while (!records.empty()) printer.take(records);
  return std::move(printer).finish();
}

}  // namespace sycl::detail
