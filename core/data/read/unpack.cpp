#include "data/read/unpack.h"

#include "data/limits.h"
#include "data/read/documents/document.h"
#include "data/read/documents/workbook.h"
#include "data/read/gzip.h"
#include "data/read/scanner.h"
#include "support/text.h"

#include <QDir>
#include <QDirIterator>
#include <QFile>
#include <QRegularExpression>
#include <QStringDecoder>

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <map>
#include <memory>

namespace tacet {
namespace {

constexpr std::size_t block_size = 128 << 10;

std::string without_packing(const std::string& path) {
    static const QRegularExpression packing(R"((\.(zip|tar|tgz|gz|xz))+$)",
                                            QRegularExpression::CaseInsensitiveOption);
    return QString::fromStdString(path).remove(packing).toStdString();
}

bool is_hidden(const std::string& path) {
    static const QRegularExpression hidden(R"((^|/)(\.[^/.]|__MACOSX/|~\$))");
    return hidden.match(QString::fromStdString(path)).hasMatch();
}

bool is_workbook(const std::string& path) {
    static const QRegularExpression workbook(R"(\.xls[xm]$)", QRegularExpression::CaseInsensitiveOption);
    return workbook.match(QString::fromStdString(path)).hasMatch();
}

bool is_zip(std::string_view start) {
    return start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06");
}

bool is_gzip(std::string_view start) {
    return start.starts_with("\x1F\x8B");
}

bool is_packed(std::string_view start) {
    constexpr std::size_t tar_mark = 257;
    return is_zip(start) || is_gzip(start) ||
           start.starts_with("\xFD"
                             "7zXZ") ||
           (start.size() > tar_mark && start.substr(tar_mark).starts_with("ustar"));
}

// libarchive converts names to the locale's encoding, and drops those that it cannot. For as long as this
// lives, its thread has a locale that can hold them all.
class Utf8Locale {
#ifndef _WIN32
public:
    Utf8Locale() : previous_(uselocale(utf8())) {}
    ~Utf8Locale() { uselocale(previous_); }

private:
    static locale_t utf8() {
        static const locale_t locale =
            newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr); // NOLINT(misc-misplaced-const)
        return locale;
    }

    locale_t previous_;
#endif
};

// Reads one zip, tar or xz, or passes other bytes through as a single stream. With `file` it can seek, and so
// skip what is not wanted.
class Archive {
public:
    Archive(std::string name, ReadBlock read, QFile* file)
        : name_(std::move(name)), read_(std::move(read)), file_(file) {
        archive* handle = handle_.get();
        archive_read_support_filter_xz(handle);
        archive_read_support_format_zip(handle);
        archive_read_support_format_tar(handle);
        archive_read_support_format_raw(handle);
        archive_read_support_format_empty(handle);
        archive_read_set_callback_data(handle, this);
        archive_read_set_read_callback(handle, &Archive::supply);
        if (file != nullptr) {
            file->seek(0);
            archive_read_set_seek_callback(handle, &Archive::seek);
        }
        check(archive_read_open1(handle));
    }

    // Moves to the next regular file.
    bool next() {
        [[maybe_unused]] const Utf8Locale locale;
        int status = ARCHIVE_OK;
        while ((status = check(archive_read_next_header(handle_.get(), &entry_))) != ARCHIVE_EOF &&
               archive_entry_filetype(entry_) != AE_IFREG) {
        }
        const char* path = status == ARCHIVE_EOF ? "" : archive_entry_pathname(entry_);
        if (path == nullptr) {
            throw InputError("Cannot unpack {}: a name in it is not in the encoding that it declares.",
                             name_);
        }
        path_ = path;
        return status != ARCHIVE_EOF;
    }

    bool single_stream() const { return archive_format(handle_.get()) == ARCHIVE_FORMAT_RAW; }
    std::int64_t size() const {
        return std::clamp<std::int64_t>(archive_entry_size(entry_), 0, limits::unpacked_bytes + 1);
    }

    const std::string& path_bytes() const { return path_; }

    std::string_view read() {
        const la_ssize_t count = archive_read_data(handle_.get(), block_.data(), block_.size());
        check(count < 0 ? ARCHIVE_FATAL : ARCHIVE_OK);
        return {block_.data(), static_cast<std::size_t>(count)};
    }

private:
    static la_ssize_t supply(archive*, void* context, const void** bytes) {
        auto& self = *static_cast<Archive*>(context);
        try {
            const std::string_view block = self.read_();
            *bytes = block.data();
            return std::ssize(block);
        } catch (...) {
            self.failure_ = std::current_exception(); // It must not pass through C.
            return ARCHIVE_FATAL;
        }
    }

    static la_int64_t seek(archive*, void* context, la_int64_t offset, int whence) {
        QFile& file = *static_cast<Archive*>(context)->file_;
        const qint64 base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file.pos() : file.size();
        return offset >= -base && offset <= file.size() && file.seek(base + offset) ? file.pos()
                                                                                    : ARCHIVE_FATAL;
    }

    int check(int status) const {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY) {
            const char* reason = archive_error_string(handle_.get());
            throw InputError("Cannot unpack {}: {}.", name_,
                             reason != nullptr ? reason : "it is damaged or incomplete");
        }
        return status;
    }

    std::string name_;
    ReadBlock read_;
    QFile* file_;
    std::exception_ptr failure_;
    std::string block_ = std::string(block_size, '\0');
    std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
    archive_entry* entry_ = nullptr;
    std::string path_;
};

class Unpacker {
public:
    Unpacker(const FileVisitor& visitor, const Progress& progress) : visitor_(visitor), progress_(progress) {}

    void folder(const QDir& root) {
        std::vector<std::string> paths;
        for (QDirIterator files(root.path(), QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
            const std::string path = root.relativeFilePath(files.next()).toStdString();
            count_file();
            progress_.report(0, "Looking for files");
            if (worth_opening(path)) {
                paths.push_back(path);
                total_ += files.fileInfo().size();
            }
        }
        check_bytes(total_);
        std::ranges::sort(paths);
        for (const std::string& path : paths) {
            file(root.filePath(QString::fromStdString(path)), {path});
        }
    }

    void file(const QString& location, const PackedFile& packed) {
        QFile file(location);
        if (!(location == "-" ? file.open(stdin, QIODevice::ReadOnly) : file.open(QIODevice::ReadOnly))) {
            throw InputError("Cannot read {}: {}.", location.toStdString(), file.errorString().toStdString());
        }
        total_ = std::max<std::int64_t>({total_, file.size(), 1});
        check_bytes(total_);
        std::string block(block_size, '\0');
        const ReadBlock read = [&] {
            const qint64 count = file.read(block.data(), std::ssize(block));
            if (count < 0) {
                throw InputError("Cannot read {}: {}.", location.toStdString(),
                                 file.errorString().toStdString());
            }
            done_ += count;
            return std::string_view(block.data(), count);
        };
        const std::string start = file.isSequential() ? "" : file.peek(64).toStdString();
        if (is_zip(start) && is_workbook(packed.path)) {
            workbook(packed, Archive(packed.path, read, &file));
        } else if (is_zip(start)) {
            refuse_by_signature(packed.path, start);
            const std::int64_t before = done_;
            survey(Archive(packed.path, read, &file));
            done_ = before;
            entries(packed, read, &file);
        } else {
            stream(packed, read);
        }
    }

private:
    bool worth_opening(const std::string& path) const {
        const std::string bare = without_packing(path);
        const bool one_file =
            path.ends_with("z") && !path.ends_with(".tgz") && path.size() - bare.size() == 3;
        return !is_hidden(path) && ((bare != path && !one_file) || visitor_.wants(bare));
    }

    void count_file() {
        if (++files_ > limits::files) {
            throw InputError("There are more than {} files, which is the limit.", limits::files);
        }
    }

    static void check_bytes(std::int64_t bytes) {
        if (bytes > limits::unpacked_bytes) {
            throw InputError("The data is larger than {} unpacked, which is the limit.",
                             format_bytes(limits::unpacked_bytes));
        }
    }

    // A name that is not UTF-8 has the encoding that the user named or, as the zip format says, code page
    // 437.
    std::string path_in(const Archive& archive) const {
        const QByteArray bytes = QByteArray::fromStdString(archive.path_bytes());
        QString path = QString::fromUtf8(bytes);
        if (!bytes.isValidUtf8()) {
            QStringDecoder decoder(names_encoding().c_str());
            path = decoder.isValid() ? decoder(bytes) : QString::fromLatin1(bytes);
        }
        // Windows may write a backslash for a slash. In a name that was misread it may be half a letter.
        static const QRegularExpression separator(R"((?<![^ -~])\\)");
        path = bytes.isValidUtf8() || names_encoding() == visitor_.encoding ? path.replace('\\', '/')
                                                                            : path.replace(separator, "/");
        return QDir::cleanPath(path).toStdString();
    }

    std::string names_encoding() const {
        return visitor_.encoding.empty() || folded(visitor_.encoding).starts_with("utf") ? "IBM437"
                                                                                         : visitor_.encoding;
    }

    // Names may be labels. Read in the wrong encoding, two of them could differ in case only and become one.
    void check_legacy_name(const std::string& archive, const std::string& path) {
        if (names_encoding() == visitor_.encoding) {
            return;
        }
        if (legacy_names_.empty() && visitor_.warnings != nullptr) {
            visitor_.warnings->add("The names in {} do not state their encoding, and were read as code page "
                                   "437, as in \"{}\". If "
                                   "that looks wrong, name their encoding, such as Shift_JIS.",
                                   archive, excerpt(path));
        }
        static const QRegularExpression gap(R"([/ _.()-]+)");
        for (const QString& part : QString::fromStdString(path).split(gap)) {
            const std::string word = part.toStdString();
            const bool ascii = std::ssize(word) == part.size();
            if (!ascii && legacy_names_.try_emplace(folded(word), word).first->second != word) {
                throw InputError(
                    "The names in {} do not state their encoding, and cannot be told apart without it.",
                    archive)
                    .fixed_by("encoding", "Name it, as in --encoding Shift_JIS.");
            }
        }
    }

    // A zip lists its sizes, so one that is too large is refused before any of it is read.
    void survey(Archive&& zip) const {
        std::int64_t bytes = unpacked_;
        for (int files = 0; files <= limits::files && zip.next(); ++files) {
            progress_.report(0, "Looking for files");
            check_bytes(bytes += worth_opening(path_in(zip)) ? zip.size() : 0);
        }
    }

    void stream(const PackedFile& packed, const ReadBlock& read) {
        std::string_view first = read();
        const bool packing = is_packed(first);
        const ReadBlock counted = [&] {
            const std::string_view block = first.empty() ? read() : std::exchange(first, {});
            check_bytes(unpacked_ += packing ? 0 : std::ssize(block));
            progress_.report(std::min(1.0, static_cast<double>(done_) / static_cast<double>(total_)),
                             "Reading");
            return block;
        };
        if (is_gzip(first)) {
            gzip(packed, counted);
        } else if (is_zip(first) && is_workbook(packed.path)) {
            workbook(packed, Archive(packed.path, counted, nullptr));
        } else if (packing) {
            entries(packed, counted, nullptr);
        } else if (packed.alone || visitor_.wants(packed.path)) {
            visitor_.take(packed, counted);
        }
    }

    void workbook(const PackedFile& packed, Archive&& zip) {
        std::map<std::string, QByteArray> parts;
        while (zip.next()) {
            count_file();
            check_bytes(unpacked_ += zip.size());
            if (const std::string name = path_in(zip); is_workbook_part(name)) {
                progress_.report(std::min(1.0, static_cast<double>(done_) / static_cast<double>(total_)),
                                 "Reading");
                const std::int64_t declared = zip.size();
                parts[name] = read_document(packed.path, [&] { return zip.read(); });
                check_bytes(unpacked_ += parts[name].size() - declared);
            }
        }
        const std::vector<Worksheet> sheets = read_workbook(packed.path, parts);
        parts.clear();
        const std::size_t dot = packed.path.rfind('.');
        for (const Worksheet& sheet : sheets) {
            PackedFile inner{packed.path, packed.depth, packed.alone, true};
            if (sheets.size() > 1) {
                inner.path = (packed.alone ? "" : packed.path.substr(0, dot) + "/") + sheet.name +
                             packed.path.substr(dot);
                inner.alone = false;
            }
            // A workbook that was chosen by its name gives all its worksheets, but for those about the phone.
            if (inner.alone || (packed.alone ? visitor_.wants(inner.path)
                                             : sheets.size() == 1 || !sheet.name.starts_with("Metadata"))) {
                Scanner text{sheet.text};
                visitor_.take(inner, [&] { return text.take_first(block_size); });
            }
        }
    }

    void gzip(const PackedFile& packed, const ReadBlock& read) {
        GzipReader reader(packed.path, read(), read);
        const ReadBlock unpacked = [&] { return reader.read(); };
        // The checksum comes last, after the end of a tar and after any fault that the damage causes.
        const auto read_on = [&] {
            constexpr int most_blocks = 512;
            int blocks = 0;
            while (blocks < most_blocks && !unpacked().empty()) {
                ++blocks;
            }
        };
        try {
            entries(packed, unpacked, nullptr);
        } catch (const InputError&) {
            read_on();
            throw;
        }
        read_on();
    }

    void entries(const PackedFile& packed, const ReadBlock& read, QFile* file) {
        if (packed.depth >= limits::archive_depth) {
            throw InputError("{}: archives are nested more than {} deep, which is the limit.", packed.path,
                             limits::archive_depth);
        }
        Archive archive(packed.path, read, file);
        const std::string bare = without_packing(packed.path);
        while (archive.next()) {
            PackedFile inner{bare, packed.depth + 1, packed.alone};
            if (!archive.single_stream()) {
                const std::string name = path_in(archive);
                if (name == "xl/workbook.xml" || name == "xl/workbook.bin" || name == "content.xml") {
                    refuse_by_extension(packed.path);
                    throw InputError(
                        "{} is a workbook. Save it as .xlsx or as CSV in your spreadsheet program.",
                        packed.path);
                }
                count_file();
                inner = {packed.alone ? name : fmt::format("{}/{}", bare, name), inner.depth};
                if (!worth_opening(inner.path)) {
                    check_bytes(unpacked_ +=
                                file == nullptr ? archive.size() : 0); // Skipping a stream unpacks it.
                    continue;
                }
                if (!QByteArrayView(archive.path_bytes()).isValidUtf8()) {
                    check_legacy_name(packed.path, name);
                }
                check_bytes(unpacked_ + archive.size());
            }
            stream(inner, [&] { return archive.read(); });
        }
    }

    const FileVisitor& visitor_;
    const Progress& progress_;
    std::int64_t total_ = 0; // This and done_ count bytes on disk.
    std::int64_t done_ = 0;
    std::int64_t unpacked_ = 0;
    int files_ = 0;
    std::map<std::string, std::string> legacy_names_; // The key is the folded name.
};

} // namespace

void unpack(const std::string& path, const FileVisitor& visitor, const Progress& progress) {
    const QFileInfo info(QString::fromStdString(path));
    Unpacker unpacker(visitor, progress);
    if (info.isDir()) {
        unpacker.folder(QDir(info.absoluteFilePath()));
    } else {
        unpacker.file(info.filePath(),
                      {path == "-" ? "standard input" : info.fileName().toStdString(), 0, true});
    }
}

std::function<bool(const std::string&)> path_matcher(const std::string& pattern) {
    const bool rooted = pattern.starts_with('/');
    const QString expression = QRegularExpression::wildcardToRegularExpression(
        QString::fromStdString(without_packing(pattern.substr(rooted ? 1 : 0))),
        QRegularExpression::UnanchoredWildcardConversion);
    const QRegularExpression tail((rooted ? "^" : "(^|/)") + expression + "$",
                                  QRegularExpression::CaseInsensitiveOption);
    if (!tail.isValid()) {
        throw InputError("\"{}\" is not a valid pattern of file names.", pattern);
    }
    return [tail](const std::string& path) { return tail.match(QString::fromStdString(path)).hasMatch(); };
}

} // namespace tacet
