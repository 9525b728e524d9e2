// sycl::kernel_bundle and sycl::device_image: choosing kernels, and building them ahead of their first launch.
#pragma once

#include <sycl/detail/buffer_window.hpp>
#include <sycl/kernel.hpp>
#include <sycl/specialization_id.hpp>

namespace sycl {

/// Holds one kernel.
template <bundle_state State>
class device_image : public detail::handle<device_image<State>, const detail::kernel_identity*> {
 public:
  device_image() = delete;

  bool has_kernel(const kernel_id& id) const noexcept { return detail::state_access::of(id) == this->state_; }
  bool has_kernel(const kernel_id& id, const device& target) const noexcept {
    return has_kernel(id) && detail::runs_on(this->state_, target);
  }

 private:
  friend detail::state_access;
  device_image(detail::state_access, const detail::kernel_identity* kernel) : device_image::handle(kernel) {}
};

namespace detail {

/// Which kernels to put in a bundle: those listed, those that `accepts` takes, or else all.
struct kernel_choice {
  const std::vector<kernel_id>* listed = nullptr;
  bool (*accepts)(void* selector, const kernel_identity* kernel) = nullptr;
  void* selector = nullptr;
};

/// The part of kernel_bundle that does not depend on its state.
class SICKLE_API bundle_base {
 public:
  bool empty() const noexcept;
  backend get_backend() const noexcept;
  context get_context() const noexcept;
  std::vector<device> get_devices() const noexcept;
  std::vector<kernel_id> get_kernel_ids() const;

  bool has_kernel(const kernel_id& id) const noexcept { return holds(state_access::of(id), nullptr); }
  bool has_kernel(const kernel_id& id, const device& target) const noexcept {
    return holds(state_access::of(id), &target);
  }
  template <typename Name>
  bool has_kernel() const noexcept {
    return holds(find_kernel(&name_tag<Name>), nullptr);
  }
  template <typename Name>
  bool has_kernel(const device& target) const noexcept {
    return holds(find_kernel(&name_tag<Name>), &target);
  }

  bool contains_specialization_constants() const noexcept { return reads(nullptr); }
  bool native_specialization_constant() const noexcept { return false; }
  template <auto& Id>
  bool has_specialization_constant() const noexcept {
    return reads(&Id);
  }
  template <auto& Id>
  specialization_value<Id> get_specialization_constant() const {
    return specialization_access::value_of(Id, find_value(&Id));
  }

  /// In these two, null `devices` are all those of the context.
  static bundle_base get(bundle_state state, const context& owner, const std::vector<device>* devices,
                         const kernel_choice& choice);
  static bool exists(bundle_state state, const context& owner, const std::vector<device>* devices,
                     const std::vector<kernel_id>* kernels);
  static bundle_base join(bundle_state state, const std::vector<bundle_base>& bundles);

 protected:
  friend state_access;
  bundle_base(state_access, const std::shared_ptr<bundle_contents>& state) : state_(state) {}

  bool equals(const bundle_base& other) const noexcept;
  std::size_t hash() const noexcept;
  kernel make_kernel(const kernel_id& id) const;
  void set_value(const void* id, const void* value, std::size_t size);
  /// An array of device_image.
  const void* images() const;
  std::size_t image_count() const;

  std::shared_ptr<bundle_contents> state_;

 private:
  bool holds(const kernel_identity* kernel, const device* target) const noexcept;
  /// Null stands for any constant.
  bool reads(const void* id) const noexcept;
  const void* find_value(const void* id) const;
};

template <bundle_state State>
kernel_bundle<State> get_bundle(const context& owner, const std::vector<device>* devices, const kernel_choice& choice) {
  return state_access::make<kernel_bundle<State>>(bundle_base::get(State, owner, devices, choice));
}

template <bundle_state State, typename Selector>
using if_image_selector = std::enable_if_t<std::is_invocable_v<Selector&, const device_image<State>&>, int>;

template <bundle_state State, typename Selector>
kernel_choice chosen_by(Selector& selector) {
  const auto accepts = [](void* erased, const kernel_identity* kernel) {
    const auto image = state_access::make<device_image<State>>(kernel);
    return static_cast<bool>((*static_cast<Selector*>(erased))(image));
  };
  return {nullptr, accepts, &selector};
}

}  // namespace detail

template <bundle_state State>
class kernel_bundle : public detail::bundle_base {
  template <bundle_state Actual, bundle_state Wanted>
  using if_in = std::enable_if_t<Actual == Wanted, int>;

 public:
  using device_image_iterator = const device_image<State>*;

  kernel_bundle() = delete;

  template <bundle_state S = State, if_in<S, bundle_state::executable> = 0>
  kernel get_kernel(const kernel_id& id) const {
    return make_kernel(id);
  }
  template <typename Name, bundle_state S = State, if_in<S, bundle_state::executable> = 0>
  kernel get_kernel() const {
    return make_kernel(get_kernel_id<Name>());
  }

  template <auto& Id, bundle_state S = State, if_in<S, bundle_state::input> = 0>
  void set_specialization_constant(detail::specialization_value<Id> value) {
    set_value(&Id, __builtin_addressof(value), sizeof value);
  }

  device_image_iterator begin() const { return static_cast<device_image_iterator>(images()); }
  device_image_iterator end() const { return begin() + image_count(); }

  friend bool operator==(const kernel_bundle& lhs, const kernel_bundle& rhs) noexcept { return lhs.equals(rhs); }
  friend bool operator!=(const kernel_bundle& lhs, const kernel_bundle& rhs) noexcept { return !(lhs == rhs); }

 private:
  friend detail::state_access;
  friend std::hash<kernel_bundle>;
  kernel_bundle(detail::state_access, const bundle_base& same) : bundle_base(same) {}
};

// Each query comes with and without a list of devices.
#define SICKLE_BUNDLE_QUERIES(parameters, devices)                                                        \
  template <bundle_state State>                                                                           \
  kernel_bundle<State> get_kernel_bundle(SICKLE_LIST parameters) {                                        \
    return detail::get_bundle<State>(owner, devices, {});                                                 \
  }                                                                                                       \
  template <bundle_state State>                                                                           \
  kernel_bundle<State> get_kernel_bundle(SICKLE_LIST parameters, const std::vector<kernel_id>& kernels) { \
    return detail::get_bundle<State>(owner, devices, {&kernels});                                         \
  }                                                                                                       \
  template <typename Name, bundle_state State>                                                            \
  kernel_bundle<State> get_kernel_bundle(SICKLE_LIST parameters) {                                        \
    const std::vector kernels{get_kernel_id<Name>()};                                                     \
    return detail::get_bundle<State>(owner, devices, {&kernels});                                         \
  }                                                                                                       \
  template <bundle_state State, typename Selector, detail::if_image_selector<State, Selector> = 0>        \
  kernel_bundle<State> get_kernel_bundle(SICKLE_LIST parameters, Selector selector) {                     \
    return detail::get_bundle<State>(owner, devices, detail::chosen_by<State>(selector));                 \
  }                                                                                                       \
  template <bundle_state State>                                                                           \
  bool has_kernel_bundle(SICKLE_LIST parameters) {                                                        \
    return detail::bundle_base::exists(State, owner, devices, nullptr);                                   \
  }                                                                                                       \
  template <bundle_state State>                                                                           \
  bool has_kernel_bundle(SICKLE_LIST parameters, const std::vector<kernel_id>& kernels) {                 \
    return detail::bundle_base::exists(State, owner, devices, &kernels);                                  \
  }                                                                                                       \
  template <typename Name, bundle_state State>                                                            \
  bool has_kernel_bundle(SICKLE_LIST parameters) {                                                        \
    const std::vector kernels{get_kernel_id<Name>()};                                                     \
    return detail::bundle_base::exists(State, owner, devices, &kernels);                                  \
  }
SICKLE_BUNDLE_QUERIES((const context& owner), nullptr)
SICKLE_BUNDLE_QUERIES((const context& owner, const std::vector<device>& targets), &targets)
#undef SICKLE_BUNDLE_QUERIES

template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>>& bundles) {
  return detail::state_access::make<kernel_bundle<State>>(
      detail::bundle_base::join(State, {bundles.begin(), bundles.end()}));
}

// As X(function, the state of its result, the type of its input).
#define SICKLE_BUNDLE_STEPS(X)                             \
  X(compile, object, kernel_bundle<bundle_state::input>)   \
  X(build, executable, kernel_bundle<bundle_state::input>) \
  X(link, executable, kernel_bundle<bundle_state::object>) \
  X(link, executable, std::vector<kernel_bundle<bundle_state::object>>)
#define SICKLE_BUNDLE_STEP(name, result, ...)                                                                 \
  SICKLE_API kernel_bundle<bundle_state::result> name(const __VA_ARGS__&, const property_list& = {});         \
  SICKLE_API kernel_bundle<bundle_state::result> name(const __VA_ARGS__&, const std::vector<device>& targets, \
                                                      const property_list& = {});
SICKLE_BUNDLE_STEPS(SICKLE_BUNDLE_STEP)
#undef SICKLE_BUNDLE_STEP

}  // namespace sycl

template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> : sycl::detail::handle_hash {};

template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>> {
  std::size_t operator()(const sycl::kernel_bundle<State>& bundle) const noexcept { return bundle.hash(); }
};
