// Writes a program of random kernels that are free of races and undefined behaviour: generate_kernels SEED COUNT.
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace {

using text = std::string;

/// Which work-items are known to agree on a value, or to reach a statement together.
enum agreement { none, sub_group, group };

class kernel_writer {
 public:
  kernel_writer(unsigned seed, int number) : random_(seed * 1000 + number), number_(number) {}

  text write() {
    dimensions_ = 1 + below(5) % 3;
    const unsigned kind = below(10);
    has_group_ = kind >= 3;
    // A work-item that has returned holds up no barrier, but has nothing to offer to an exchange.
    may_return_ = !has_group_ || below(3) == 0;
    // Only kernels with no gather, private array or sub-group get strips of several vectors.
    is_dense_ = below(4) == 0;
    if (is_dense_ && has_group_) dimensions_ = 1;
    has_exchanges_ = !is_dense_ && !may_return_ && below(4) != 0;
    return expand(
        "for (const auto& local : runner::group_sizes<{D}>()) "
        "tests.run(" +
        std::to_string(number_) +
        ", local.size(), [&](memory* m, u32 argument) {\n"
        "const auto groups = runner::group_counts<{D}>();\n"
        "const u32 total = u32(local.size() * groups.size());\n"
        "tests.queue.submit([&](sycl::handler& handler) {\n" +
        (has_group_  ? nd_range_kernel()
         : kind == 0 ? hierarchical_kernel()
                     : range_kernel()) +
        "});\n});\n");
  }

 private:
  unsigned below(unsigned end) { return random_() % end; }
  text pick(const std::vector<text>& choices) { return choices[below(choices.size())]; }

  text nd_range_kernel() {
    return "sycl::local_accessor<u32> shared{most_group_items, handler}, tally{counters, handler};\n"
           "handler.parallel_for(sycl::nd_range<{D}>{groups * local, local}, [=](sycl::nd_item<{D}> item) " +
           pick({"", "[[sycl::reqd_sub_group_size(8)]]", "[[sycl::reqd_sub_group_size(16)]]",
                 "[[sycl::reqd_sub_group_size(32)]]"}) +
           " {\nconst auto g = item.get_group();\nconst auto sg = item.get_sub_group();\n"
           "const size_t id = item.get_global_linear_id(), own = item.get_local_linear_id(), x = item.get_local_id({D} "
           "- 1);\n"
           "const u32 size = g.get_local_linear_range(), team = g.get_group_linear_id();\n" +
           (has_exchanges_ ? "const u32 lane = sg.get_local_linear_id(), lanes = sg.get_local_linear_range();\n" : "") +
           (below(6) == 0 && !has_exchanges_ ? (has_group_ = false, "")
                                             : "shared[own] = id;\nfor (size_t i = own; i < counters; i += size) "
                                               "tally[i] = 0;\nsycl::group_barrier(g);\n") +
           "{body}});\n";
  }

  text range_kernel() {
    has_reducers_ = below(2) != 0;
    const text reductions =
        "sycl::reduction(m->counter + 4, sycl::plus<u32>{}), sycl::reduction(m->counter + 5, sycl::maximum<u32>{}), ";
    return "handler.parallel_for(groups * local, " + (has_reducers_ ? reductions : "") + "[=](sycl::item<{D}> item" +
           (has_reducers_ ? ", auto& sum, auto& highest" : "") +
           ") {\n"
           "const size_t id = item.get_linear_id(), x = item[{D} - 1];\nconst u32 team = 5;\n{body}});\n";
  }

  static text hierarchical_kernel() {
    return "handler.parallel_for_work_group(groups, local, [=](sycl::group<{D}> g) {\n"
           "u32 shared[most_group_items];\nsycl::private_memory<u32, {D}> kept{g};\n"
           "const u32 size = g.get_local_linear_range(), team = g.get_group_linear_id();\n"
           "for (u32 round = 0; round < 2 + argument % 2; ++round) {\n"
           "g.parallel_for_work_item([&](sycl::h_item<{D}> item) {\n"
           "const size_t id = item.get_global().get_linear_id(), x = item.get_local_id({D} - 1);\n"
           "shared[item.get_local().get_linear_id()] = kept(item) = m->results[id] + x;\n{body}});\n"
           "g.parallel_for_work_item([&](sycl::h_item<{D}> item) {\n"
           "m->results[item.get_global().get_linear_id()] += shared[kept(item) % size];\n});\n}\n});\n";
  }

  text body() {
    return "u32 a = id, b = m->in32[id], c = argument, d = x;\nu64 w = m->in64[id];\nfloat f = u8(b);\n"
           "u32 words[" +
           std::to_string(words_) +
           "] = {};\nrecord records[3] = {};\n"
           "const auto finish = [&] { m->results[id] ^= mix(mix(mix(a, b), mix(c, d)), w + u32(f)); };\n" +
           block(group, 3 + below(8)) + "finish();\n";
  }

  /// Fills in each {name}. Doing that from left to right makes a seed mean the same under every compiler.
  text expand(const text& pattern) {
    const std::pair<text, std::function<text()>> holes[] = {
        {"{D}", [&] { return std::to_string(dimensions_); }},
        {"{body}", [&] { return body(); }},
        {"{v}", [&] { return pick({"a", "b", "c", "d"}); }},
        {"{n}", [&] { return std::to_string(1 + below(below(2) != 0 ? 5 : 70)) + "u"; }},
        {"{e}", [&] { return value(none); }},
        {"{s}", [&] { return value(sub_group); }},
        {"{u}", [&] { return value(group); }},
        {"{i}", [&] { return index(); }},
        {"{o}", [&] { return own_index(); }}};
    text result;
    for (std::size_t at = 0; at < pattern.size();) {
      const std::size_t start = at;
      for (const auto& [name, fill] : holes) {
        if (at != start || pattern.compare(at, name.size(), name) != 0) continue;
        result += fill();
        at += name.size();
      }
      if (at == start) result += pattern[at++];
    }
    return result;
  }

  /// Mostly strided, with every way to wrap around or to jump between two lanes.
  text index() {
    if (is_dense_) return expand(pick({"id", "int(id) + 3", "u8(id + {u})", "total - 1 - id", "u32(id) * 2 + 1"}));
    return expand(pick({"id",
                        "id + {n}",
                        "int(id) + 3",
                        "u32(id) * 2 + 1",
                        "id * 3",
                        "4 * int(x) + 2",
                        "total - 1 - id",
                        "2 * (total - u32(id))",
                        "u8(id + {u})",
                        "u8({u} - id)",
                        "int8_t(id + {u}) + 128",
                        "u16(id + 65500) % input_length",
                        "u32(id + 0xffffffd8u) / 0x100000u",
                        "(id + {u}) & 63",
                        "(id + {u} % 99) >> 5",
                        "(int(id) - 40) / int({u} % 50 + 1) + 40",
                        "(int(id) - 40) % int({u} % 50 + 1) + 50",
                        "id / ({u} % 40 + 1) * 3 + id % ({n} + 16)",
                        "(x * 4) >> 2",
                        "(id + 7) & ~size_t{31}",
                        "{u} % input_length",
                        "{e} % input_length",
                        "id * 7",
                        "sycl::clamp(int(id) - 5, 0, int({u} % 200))",
                        "x < {n} ? total : id + 1",
                        "sycl::min(u32(id + 0xffffffe0u), 0xfffffff0u) % 4096"}));
  }

  /// Rows of the output have layouts of their own, so that no two work-items meet.
  text own_index() {
    return pick({"id", "most_items + int(id)", "2 * most_items + total - 1 - id", "3 * most_items + id * 3",
                 "3 * most_items + u32(id) * 3 + 2", "6 * most_items + (id + argument % 99) % total",
                 "7 * most_items + (id & ~size_t{255}) + u8(id + argument)", "8 * most_items + id * 4 + (a & 3)"});
  }

  text value(agreement agreed) {
    if (value_depth_ >= 3 || below(5) < 2) return leaf(agreed);
    ++value_depth_;
    const text operand = agreed == group ? "{u}" : agreed == sub_group ? "{s}" : "{e}";
    text pattern =
        pick({"@ + @", "@ - @", "@ * @", "@ ^ @", "@ & @", "@ | @", "@ >> (@ & 31)", "@ << ({n} & 31)", "@ / (@ | 1)",
              "@ % (@ % 9 + 1)", "int(@) / int(@ % 77 + 1)", "int(@) % 7", "sycl::min(@, @)", "@ < @ ? @ : @",
              "sycl::popcount(@)", "u64(@) * @ >> 20", "int16_t(@)", "m->in32[@ % input_length]"});
    if (is_dense_ && pattern.starts_with("m->")) pattern = "u8(@) * 0.5f + u8(@) * 0.25f";
    for (std::size_t at = 0; (at = pattern.find('@')) != text::npos;) pattern.replace(at, 1, operand);
    text result = "u32(" + expand(pattern) + ")";
    --value_depth_;
    return result;
  }

  text leaf(agreement agreed) {
    std::vector<text> choices{"{n}", "argument", "team", "total"};
    for (const auto& [name, level] : named_)
      if (level >= agreed) choices.insert(choices.end(), 2, name);
    if (agreed <= sub_group && has_exchanges_) choices.insert(choices.end(), {"lanes", "sg.get_group_linear_id()"});
    if (agreed == none && below(4) != 0) {
      choices = {"{v}", "{v}", "{v}", "u32(id)", "u32(x)", "u32(w >> 13)", "u32(f)"};
      if (is_dense_) choices.emplace_back("m->in32[{i}]");
      if (value_depth_ < 4 && !is_dense_)
        choices.insert(choices.end(), {"m->in32[{i}]", "m->in32[{i}]", "u32(m->in8[{i}])", "u32(m->in16[{i}])",
                                       "u32(m->in64[{i}] >> 9)", "words[{e} % std::size(words)]",
                                       "words[{u} % std::size(words)]", "records[{e} % 3].word"});
    }
    value_depth_ += 2;
    text result = expand(pick(choices));
    value_depth_ -= 2;
    return result;
  }

  text condition(agreement agreed) {
    if (agreed != none) return value(agreed).append(pick({" % 2 == 0", " % 3 != 0", " % 8 < 7"}));
    return expand(
        pick({"{e} % 2 == 0", "{e} % 16 == 0", "{e} % 16 != 0", "{e} < {e}", "x < {u} % 40", "x == 0", "int(x) > 9",
              "id < {u} % total", "{u} % 20 >= x", "{v} % 2 == 0 && {e} % 3 == 0", "x < 3 || {e} % 4 == 0"}));
  }

  agreement any_up_to(agreement most) { return agreement(below(2) != 0 ? most : below(most + 1)); }

  text block(agreement together, unsigned length) {
    const std::size_t names = named_.size();
    text result;
    ++depth_;
    while (length-- != 0) result += statement(together) + "\n";
    --depth_;
    named_.resize(names);
    return result;
  }

  text nested(agreement together) { return "{\n" + block(together, 1 + below(3)) + "}"; }

  text declare(agreement agreed) { return named_.emplace_back("k" + std::to_string(name_count_++), agreed).first; }

  text branch(agreement together) {
    const agreement agreed = any_up_to(together);
    if (below(6) == 0) {
      text result = "switch (" + value(agreed) + " % 4) {\n";
      const std::vector<agreement> outer = std::exchange(loops_, {});
      for (const char* label : {"case 0: ", "case 2: ", "default: "}) {
        result += label + nested(agreed);
        result += pick({" break;\n", "\n"});
      }
      loops_ = outer;
      return result + "}";
    }
    text result = "if (" + condition(agreed) + ") ";
    result += nested(agreed);
    return below(2) != 0 ? result : result + " else " + nested(agreed);
  }

  text loop(agreement together) {
    const agreement agreed = any_up_to(together);
    const text start = agreed == none && below(2) != 0 ? "u32(x)" : "0",
               end = below(4) == 0 ? "3" : value(agreed) + " % 5";
    const text counter = declare(agreed), label = "after_" + counter;
    loops_.push_back(agreed);
    labels_.push_back(label);
    const text inside = nested(agreed);
    labels_.pop_back();
    loops_.pop_back();
    named_.pop_back();
    return "{ for (u32 " + counter + " = " + start + ", end = " + end + " + " + start + "; " + counter + " < end; ++" +
           counter + ") " + inside + "\n" + label + ":; }";
  }

  /// Those who leave a loop agree at least as far as its body relies on.
  text jump(agreement together) {
    if (may_return_ && below(3) == 0) return "if (" + condition(none) + " && b % 3 == 0) return finish();";
    if (loops_.empty()) return assignment();
    const std::size_t outward = below(3) == 0 ? below(loops_.size()) : 0;
    const agreement needed = loops_[loops_.size() - 1 - outward];
    if (together < needed) return assignment();
    const text test = "if (" + condition(agreement(needed + below(group - needed + 1) * below(2))) + ") ";
    return test +
           (outward != 0 ? "goto " + labels_[labels_.size() - 1 - outward] + ";" : pick({"break;", "continue;"}));
  }

  text assignment() {
    if (is_dense_)
      return expand(
          pick({"{v} += {e};", "m->out32[id] += {e};", "for (int i = 0; i < 12; ++i) f = f * 0.5f + u8({e});"}));
    return expand(pick({"{v} = {e};",
                        "{v} += {e};",
                        "{v} ^= {e};",
                        "{v} = {v} * 33 + {e};",
                        "{v} = {u};",
                        "w = w * 5 + {e};",
                        "w += w / ({e} | 1);",
                        "f = sycl::fmin(f * 0.75f + u8({e}), 1000.0f);",
                        "words[{e} % std::size(words)] = {v};",
                        "words[{u} % std::size(words)] += {e};",
                        "records[{e} % 3] = {w, {v}, u8(x)};",
                        "{ const record r = records[{e} % 3]; w ^= r.wide + r.byte; }",
                        "m->out32[{o}] += {e};",
                        "m->out32[{o}] = {e};",
                        "m->out8[{o}] ^= u8({e});",
                        "m->out64[{o}] += w;",
                        "{ const u32* p = m->in32 + ({i}) % most_items * 2; {v} += p[0] * 3 + p[1]; }",
                        "{ const auto* p = m->in16 + 3 * int(x + 1); {v} += p[0] * 3 + (p[2] ^ p[1]); }",
                        "stir(m->quads[u8(id + argument) + (id & ~size_t{255})], {a, b, c, d});",
                        "atomic(m->counter[0]) += {e};",
                        "atomic(m->counter[1]).fetch_max({e});",
                        "atomic(m->counter[8 + {e} % 8]) ^= {v};",
                        "atomic(m->real_counter) += float({v} % 2);",
                        "atomic(m->counter[2]) += atomic(m->counter[3]).fetch_add(3);"}));
  }

  text local_memory(agreement together) {
    if (is_dense_ && together != group) return assignment();
    if (is_dense_) return expand("shared[own] = {e}; item.barrier(); {v} ^= shared[size - 1 - own]; item.barrier();");
    if (together != group || below(4) == 0)
      return expand(pick({"atomic(tally[0]) += {e};", "atomic(tally[1]).fetch_or({e});",
                          "atomic(tally[4 + {e} % 8]) += {v};", "atomic(tally[2]) += atomic(tally[3]).fetch_add(1);"}));
    const text barrier = "\nsycl::group_barrier(g);\n";
    return barrier +
           expand(pick(
               {"shared[own] = {e};" + barrier + "{v} += shared[{e} % size];",
                "shared[size - 1 - own] = {e};" + barrier + "{v} ^= shared[(own + {n}) % size];",
                "{ const u32 half = {u} % (size / 2 + 1); if (own < half) shared[own] += shared[own + half]; }",
                "for (u32 half = size / 2; half != 0; half /= 2) { if (own < half) shared[own] += shared[own + half];" +
                    barrier + "}\n{v} += shared[0];",
                "if (own == 0) shared[0] += {e};", "{v} += shared[own];", "{v} += tally[{e} % counters];"})) +
           barrier;
  }

  text exchange(agreement together) {
    const agreement scope = together == group && below(3) == 0 ? group : sub_group;
    if (below(2) != 0) {
      text result = expand(pick({"sycl::reduce_over_group(@, {e}, sycl::plus<u32>{})", "sycl::group_broadcast(@, {e})",
                                 "u32(sycl::reduce_over_group(@, w, sycl::maximum<u64>{}) >> 7)",
                                 "sycl::any_of_group(@, {e} % 16 == 0)", "sycl::all_of_group(@, {e} % 16 != 0)"}));
      result.replace(result.find('@'), 1, scope == group ? "g" : "sg");
      const text name = declare(scope);
      return "const u32 " + name + " = " + result + ";\n" + expand("{v} += ") + name + ";";
    }
    if (scope == group)
      return expand(pick({"{v} += sycl::exclusive_scan_over_group(g, {e}, sycl::plus<u32>{});",
                          "w ^= sycl::group_broadcast(g, w, {u} % size);"}));
    return expand(pick(
        {"{v} += sycl::select_from_group(sg, {e}, {e} % lanes);", "w += sycl::select_from_group(sg, w, {e} % lanes);",
         "{v} += sycl::group_broadcast(sg, {e}, {s} % lanes);", "{v} ^= sycl::shift_group_right(sg, {e}, 3);",
         "{ const u32 got = sycl::permute_group_by_xor(sg, {e}, 5); if ((lane ^ 5) < lanes) {v} += got; }",
         "{v} += sycl::inclusive_scan_over_group(sg, {e}, sycl::plus<u32>{});",
         "shared[own] = {e}; group_barrier(sg); {v} += shared[own - lane + {e} % lanes]; group_barrier(sg);"}));
  }

  text statement(agreement together) {
    const unsigned kind = below(12);
    if (kind < 2 && depth_ < 4) return branch(together);
    if (kind < 4 && depth_ < 4) return loop(together);
    if (kind == 4) return jump(together);
    if (kind <= 6 && has_group_) return local_memory(together);
    if (kind <= 8 && has_exchanges_ && together != none) return exchange(together);
    if (kind <= 6 && has_reducers_) return expand(pick({"sum += {e};", "highest.combine({e});"}));
    return assignment();
  }

  std::mt19937 random_;
  const int number_;
  const unsigned words_ = 2 + below(40);
  unsigned dimensions_ = 1, depth_ = 0, value_depth_ = 0, name_count_ = 0;
  bool has_group_ = false, may_return_ = false, has_exchanges_ = false, has_reducers_ = false, is_dense_ = false;
  std::vector<std::pair<text, agreement>> named_;
  std::vector<agreement> loops_;
  std::vector<text> labels_;
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    std::fputs("usage: generate_kernels SEED COUNT\n", stderr);
    return 2;
  }
  const unsigned seed = std::strtoul(arguments[1], nullptr, 10);
  std::puts("#include \"random_kernel.hpp\"\nusing namespace random_kernel;\nint main() {\nrunner tests;");
  for (int number = 0; number < std::strtol(arguments[2], nullptr, 10); ++number)
    std::puts(kernel_writer(seed, number).write().c_str());
  std::puts("}");
}
