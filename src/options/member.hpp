#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "ensc/results.hpp"

namespace ensc {

/// Reads and writes a member of an options struct, whatever its type. It must not outlive the struct.
class Member {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Member(bool& flag) : get_([&flag] { return Index{flag ? 1 : 0}; }), is_flag_(true), wanted_("true or false") {
    set_ = [&flag](const std::string& text) {
      flag = text == "true" || text == "1";
      return flag || text == "false" || text == "0";
    };
  }
  template <class T>
  Member(T& number) requires std::is_arithmetic_v<T> : wanted_(kind_of<T>()) {
    get_ = [&number] { return attribute_of(number); };
    set_ = [&number](const std::string& text) { return parse(text, number); };
  }
  template <class T>
  Member(std::optional<T>& value) : wanted_(kind_of<T>()) {
    get_ = [&value] { return value ? std::optional(attribute_of(*value)) : std::nullopt; };
    set_ = [&value](const std::string& text) {
      value.reset();
      return text == "auto" || parse(text, value.emplace());
    };
  }
  // NOLINTEND(google-explicit-constructor)
  /// `words` spell the enumeration's values in order.
  template <class Enum>
  Member(Enum& value, std::vector<std::string> words)
      : words_(std::move(words)), wanted_(fmt::format("one of {}", fmt::join(words_, ", "))) {
    get_ = [&value, words = words_] { return words.at(static_cast<std::size_t>(value)); };
    set_ = [&value, words = words_](std::string text) {
      std::ranges::replace(text, '_', '-');
      const auto found = std::ranges::find(words, text);
      if (found != words.end()) value = static_cast<Enum>(found - words.begin());
      return found != words.end();
    };
  }

  /// Nothing if it is unset.
  [[nodiscard]] std::optional<Attribute> value() const { return get_(); }
  /// What set() reads back: "auto" if it is unset.
  [[nodiscard]] std::string text() const { return value() ? text_of(*value()) : "auto"; }
  /// Returns false if the text is not what wanted() describes.
  [[nodiscard]] bool set(const std::string& text) const { return set_(text); }
  [[nodiscard]] const std::string& wanted() const { return wanted_; }
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }
  [[nodiscard]] bool is_flag() const { return is_flag_; }

  static std::string text_of(const Attribute& value) {
    return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
  }

 private:
  template <class T>
  static const char* kind_of() {
    return std::is_floating_point_v<T> ? "a number, such as 0.5"
           : std::is_signed_v<T>       ? "a whole number in range"
                                       : "a whole number of 0 or more";
  }
  static Attribute attribute_of(double number) { return number; }
  static Attribute attribute_of(std::integral auto number) { return static_cast<Index>(number); }
  static Attribute attribute_of(const Affinity& affinity) { return affinity.name(); }
  template <class T>
  static bool parse(std::string_view text, T& number) {
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
  }
  static bool parse(std::string_view text, Affinity& affinity) {
    affinity = Affinity::parse(text);
    return true;
  }

  std::function<std::optional<Attribute>()> get_;
  std::function<bool(const std::string&)> set_;
  std::vector<std::string> words_;
  bool is_flag_ = false;
  std::string wanted_;
};

}  // namespace ensc
