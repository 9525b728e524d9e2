#include "call_sites.hpp"

#include <link.h>
#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <climits>

namespace sickle::inspect {
namespace {

constexpr std::size_t max_depth = 24;
/// These bound the memory that a recursive program can cost.
constexpr std::size_t max_sites = 1 << 16;
constexpr std::size_t max_steps = 1 << 18;

address_range this_threads_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(lowest), reinterpret_cast<std::uintptr_t>(lowest) + size};
}

struct unwinding {
  std::uintptr_t innermost;
  std::vector<std::uintptr_t> calls;  ///< An address within each calling instruction.
  std::vector<std::uintptr_t> slots;

  static _Unwind_Reason_Code add_frame(_Unwind_Context* context, void* erased) {
    auto& self = *static_cast<unwinding*>(erased);
    int is_interrupted = 0;
    const std::uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);
    const std::uintptr_t slot = _Unwind_GetCFA(context) - sizeof(void*);
    if (address == 0 || (self.calls.empty() && slot < self.innermost)) return _URC_NO_REASON;
    self.calls.push_back(is_interrupted != 0 ? address : address - 1);
    self.slots.push_back(slot);
    return self.calls.size() == max_depth ? _URC_END_OF_STACK : _URC_NO_REASON;
  }
};

std::uintptr_t word_at(std::uintptr_t slot) { return *reinterpret_cast<const std::uintptr_t*>(slot); }

std::string path_of(const loaded_module& module) {
  char path[PATH_MAX];
  const char* const name = *module.name == 0 ? "/proc/self/exe" : module.name;
  return realpath(name, path) != nullptr ? path : name;
}

}  // namespace

loaded_module module_at(std::uintptr_t address) {
  std::pair<std::uintptr_t, loaded_module> search{address, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* erased) {
        auto& [wanted, found] = *static_cast<decltype(search)*>(erased);
        address_range extent{UINTPTR_MAX, 0};
        for (const auto& segment : std::span{info->dlpi_phdr, info->dlpi_phnum}) {
          if (segment.p_type != PT_LOAD) continue;
          const std::uintptr_t begin = info->dlpi_addr + segment.p_vaddr;
          extent = {std::min(extent.begin, begin), std::max(extent.end, begin + segment.p_memsz)};
        }
        if (extent.contains(wanted)) found = {info->dlpi_name, info->dlpi_addr, extent};
        return found.name != nullptr ? 1 : 0;
      },
      &search);
  return search.second;
}

stack_memory::stack_memory() : stack(this_threads_stack()) {}

[[gnu::noinline]] site_id call_sites::here(stack_memory* memory) {
  using caller = std::pair<std::uintptr_t, uint32_t>;
  const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (memory != nullptr && !memory->stack.contains(frame)) memory = nullptr;
  for (const auto* step = memory != nullptr ? memory->steps_.data() : nullptr; step != nullptr;) {
    if (step->site != 0) return step->site;
    if (step->slot == 0 || !memory->stack.contains(frame + step->slot)) break;
    const auto next = std::ranges::find(step->callers, word_at(frame + step->slot), &caller::first);
    step = next == step->callers.end() ? nullptr : &memory->steps_[next->second];
  }

  unwinding found{frame, {}, {}};
  _Unwind_Backtrace(unwinding::add_frame, &found);
  const site_id site = number_of(found.calls);
  if (memory == nullptr || site == 0 || memory->steps_.size() > max_steps) return site;

  uint32_t at = 0;
  for (std::size_t depth = 0; depth < found.calls.size(); ++depth) {
    const std::uintptr_t slot = found.slots[depth], address = found.calls[depth] + 1;
    if (!memory->stack.contains(slot) || word_at(slot) != address) return site;  // As behind a signal handler.
    stack_memory::step& step = memory->steps_[at];
    step.slot = slot - frame;
    const auto known = std::ranges::find(step.callers, address, &caller::first);
    at = known != step.callers.end() ? known->second : step.callers.emplace_back(address, memory->steps_.size()).second;
    if (at == memory->steps_.size()) memory->steps_.emplace_back();
  }
  memory->steps_[at].site = site;
  return site;
}

site_id call_sites::number_of(const std::vector<std::uintptr_t>& stack) {
  const std::scoped_lock lock{mutex_};
  if (const auto known = sites_.find(stack); known != sites_.end()) return known->second;
  if (sites_.size() == max_sites) return 0;

  std::vector<code_address> frames;
  for (const std::uintptr_t address : stack) {
    const loaded_module found = module_at(address);
    if (found.name == nullptr) continue;
    const auto [module, is_new] = modules_.try_emplace(found.name, modules_.size());
    if (is_new) notes_.write(module_note{module->second}, path_of(found));
    frames.push_back({module->second, address - found.bias});
  }
  const site_id site = sites_.emplace(stack, sites_.size() + 1).first->second;
  notes_.write(site_note{site}, bytes_of<code_address>(frames));
  return site;
}

}  // namespace sickle::inspect
