// Catches the host's accesses to pages that the observer has protected.
#pragma once

#include <ucontext.h>

#include <csignal>

namespace sickle::inspect {

/// `Handle(address, writes)` says whether the fault was the observer's, and may be tried again. Any other fault goes to
/// the handler that was there before.
template <bool (*Handle)(const void*, bool)>
class fault_handler {
 public:
  static void install() {
    struct sigaction ours{};
    ours.sa_sigaction = on_fault;
    ours.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART;
    sigaction(SIGSEGV, &ours, &previous_);
  }

  /// False once the program has put a handler of its own in its place.
  static bool is_installed() {
    struct sigaction current{};
    return sigaction(SIGSEGV, nullptr, &current) == 0 && current.sa_sigaction == on_fault;
  }

 private:
  static void on_fault(int signal, siginfo_t* fault, void* context) {
    constexpr greg_t write_bit = 2;
    const bool was_sent = fault->si_code <= 0;
    const bool writes = (static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] & write_bit) != 0;
    if (!was_sent && Handle(fault->si_addr, writes)) return;
    if ((previous_.sa_flags & SA_SIGINFO) != 0) return previous_.sa_sigaction(signal, fault, context);
    sigaction(SIGSEGV, &previous_, nullptr);
    if (was_sent) raise(signal);
  }

  static inline struct sigaction previous_{};
};

}  // namespace sickle::inspect
