#include "firmware/export/tables.h"

#include "device/tacet_selftest.h"

#include <fmt/core.h>

namespace tacet::firmware {
namespace {

std::string indented(const std::string& text) {
    std::string result;
    for (const char character : text) {
        result += character;
        result += character == '\n' ? "    " : "";
    }
    return result;
}

void append(Initialiser& whole, const std::string& path, const Initialiser& part, const std::string& remark) {
    whole.text += "    " + indented(part.text) + "," + remark + "\n";
    for (const auto& [inner, number] : part.numbers) {
        whole.numbers.emplace_back(path + inner, number);
    }
}

} // namespace

Initialiser Initialiser::record(const std::vector<std::pair<std::string, Initialiser>>& members) {
    Initialiser whole(std::string("{\n"));
    for (const auto& [name, value] : members) {
        append(whole, "." + name, value, " /* " + name + " */");
    }
    whole.text += "}";
    return whole;
}

Initialiser Initialiser::array(const std::vector<Initialiser>& items) {
    Initialiser whole(std::string("{\n"));
    for (std::size_t index = 0; index < items.size(); ++index) {
        append(whole, fmt::format("[{}]", index), items[index], "");
    }
    whole.text += "}";
    return whole;
}

std::string Tables::add_table(const std::string& name, bool is_signed, int bytes,
                              const std::vector<std::int64_t>& values) {
    if (values.empty()) {
        return "NULL";
    }
    std::string identifier = prefix_ + "_" + name;
    digest_statements_ += fmt::format("    TACET_DIGEST_EACH(digest, {}, tacet_flash_{}{}({} + at))\n",
                                      values.size(), is_signed ? 'i' : 'u', 8 * bytes, identifier);
    std::uint32_t tag = 0;
    std::vector<std::string> items; // without suffixes, because an assembler may read them
    for (const std::int64_t value : values) {
        digest_ = tacet_digest(digest_, static_cast<std::uint32_t>(value));
        tag = tacet_digest(tag + 1, static_cast<std::uint32_t>(value));
        items.push_back(std::to_string(value));
    }
    declarations_ += fmt::format("TACET_TABLE({}int{}_t, {}, x{:08X},\n{})\n", is_signed ? "" : "u",
                                 8 * bytes, identifier, tag, c::list(items));
    table_bytes_ += bytes * std::ssize(values);
    return identifier;
}

std::string Tables::constant(const std::string& type, const std::string& name, const Initialiser& value) {
    std::string identifier = prefix_ + "_" + name.substr(0, name.find('['));
    declarations_ += fmt::format("static const {} {}_{} = {};\n", type, prefix_, name, value.text);
    for (const auto& [path, number] : value.numbers) {
        digest_statements_ +=
            fmt::format("    digest = tacet_digest(digest, (uint32_t){}{});\n", identifier, path);
        digest_ = tacet_digest(digest_, static_cast<std::uint32_t>(number));
    }
    return identifier;
}

// avr-gcc takes the size of an array modulo 65,536 in silence, so a table that large must be refused here.
std::string Tables::declarations() const {
    constexpr std::int64_t avr_reach = 60 * 1024;
    return (table_bytes_ > avr_reach ? "#if defined(__AVR__)\n#error \"Tacet: the model tables pass 60 KB, "
                                       "and an AVR reads them only in its first 64 KB of flash.\"\n#endif\n"
                                     : "") +
           declarations_;
}

std::string Tables::check_function() const {
    return fmt::format(
        "static int tables_match(void) {{\n    uint32_t digest = 0;\n{}    return digest == {};\n}}",
        digest_statements_, c::hexadecimal(digest_));
}

} // namespace tacet::firmware
