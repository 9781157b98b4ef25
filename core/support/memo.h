#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace tacet {

// Keeps the latest results of a slow function. The key must hold everything that the result depends on.
template <class Value>
class Memo {
public:
    explicit Memo(std::size_t capacity) : capacity_(capacity) {}

    // Any thread may call it. Callers of one key wait for the first, and take over if that one throws.
    std::shared_ptr<const Value> get(const std::string& key, const auto& compute) {
        const std::shared_ptr<Entry> entry = entry_of(key);
        const std::scoped_lock lock(entry->mutex);
        if (!entry->value) {
            entry->value = std::make_shared<const Value>(compute());
        }
        return entry->value;
    }

private:
    struct Entry {
        std::string key;
        std::mutex mutex;
        std::shared_ptr<const Value> value;
    };

    std::shared_ptr<Entry> entry_of(const std::string& key) {
        const std::scoped_lock lock(mutex_);
        const auto known = std::ranges::find(entries_, key, &Entry::key);
        if (known != entries_.end()) {
            entries_.splice(entries_.begin(), entries_, known);
        } else {
            entries_.emplace_front(std::make_shared<Entry>())->key = key;
            entries_.resize(std::min(entries_.size(), capacity_));
        }
        return entries_.front();
    }

    std::size_t capacity_;
    std::mutex mutex_;
    std::list<std::shared_ptr<Entry>> entries_; // The last one used comes first.
};

} // namespace tacet
