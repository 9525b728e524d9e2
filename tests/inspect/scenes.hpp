// A program of several scenes, each with a faulty and a repaired form: `PROGRAM SCENE faulty|repaired`.
// A comment "// at: SCENE" marks the line that a report on the faulty form must name.
#pragma once

#include <cstdio>
#include <initializer_list>
#include <string_view>

#include <sycl/sycl.hpp>

struct scene {
  std::string_view name;
  void (*play)(sycl::queue& q, bool faulty);
};
#define SCENE(name) \
  scene { #name, name }

inline int play_scene(int count, char** words, std::initializer_list<scene> scenes) {
  for (const scene& each : scenes) {
    if (count != 3 || each.name != words[1]) continue;
    sycl::queue q{sycl::property::queue::in_order{}};
    each.play(q, std::string_view{words[2]} == "faulty");
    q.wait();
    return 0;
  }
  std::puts("there is no such scene");
  return 2;
}

/// Ends the program with a status that no tool gives.
inline void expect(bool holds) {
  if (!holds) std::exit(42);
}
