// The constants of one generated header, and the checksum by which its self-test notices any change to them.
#pragma once

#include "firmware/export/c_text.h"

#include <optional>
#include <type_traits>

namespace tacet::firmware {

// The initialiser of a constant, and the numbers in it by their paths, such as ".hidden.inputs".
struct Initialiser {
    std::string text;
    std::vector<std::pair<std::string, std::int64_t>> numbers;

    Initialiser(std::string pointer) : text(std::move(pointer)) {}
    Initialiser(std::int64_t number) : text(c::number(number)), numbers{{"", number}} {}

    // Members go in the order of the struct: C++ before 20 has no designators.
    static Initialiser record(const std::vector<std::pair<std::string, Initialiser>>& members);
    static Initialiser array(const std::vector<Initialiser>& items);
};

class Tables {
public:
    explicit Tables(std::string prefix) : prefix_(std::move(prefix)) {}

    // Declares PREFIX_name in flash and returns that identifier, or "NULL" for no values.
    template <class T>
    std::string table(const std::string& name, const std::vector<T>& values) {
        return add_table(name, std::is_signed_v<T>, sizeof(T), {values.begin(), values.end()});
    }

    // Declares `static const type PREFIX_name`; a name may end in "[]". Returns the identifier.
    std::string constant(const std::string& type, const std::string& name, const Initialiser& value);

    // Adds a line for the preprocessor, unless it is there already.
    void directive(const std::string& line) {
        declarations_ += declarations_.find(line + "\n") == std::string::npos ? line + "\n" : "";
    }

    std::string declarations() const;
    std::int64_t table_bytes() const { return table_bytes_; }

    // The definition of `static int tables_match(void)`, for the self-test.
    std::string check_function() const;

private:
    std::string add_table(const std::string& name, bool is_signed, int bytes,
                          const std::vector<std::int64_t>& values);

    std::string prefix_;
    std::string declarations_;
    std::string digest_statements_;
    std::uint32_t digest_ = 0;
    std::int64_t table_bytes_ = 0;
};

} // namespace tacet::firmware
