// The one way into a data set, for the window and the command line alike.
#pragma once

#include "data/samples/dataset.h"
#include "support/progress.h"

#include <QJsonObject>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tacet {

struct DataSource {
    std::string path;   // a file, a folder, an archive or "demo:NAME"
    QJsonObject recipe; // what it leaves out is inferred from the data

    bool operator==(const DataSource&) const = default;

    void members(auto&& visit) {
        visit("path", path);
        visit("recipe", recipe);
    }
};

// The files as read: the slow part, which does not depend on the seed.
struct Table;

std::shared_ptr<const Table> read_table(const DataSource& source, const Progress& progress = {});

// One of `count` parts, from 0, into which cross-validation deals the groups.
struct Fold {
    int index = 0;
    int count = 0;
};

// The seed picks the held-out samples. With a fold, they are that fold's groups, and the seed deals the
// groups.
Dataset make_dataset(const std::shared_ptr<const Table>& table, int seed, const Progress& progress = {},
                     std::optional<Fold> fold = {});

// DATA and the fewest data options that give `source` on the command line; not yet quoted for a shell.
std::vector<std::string> data_arguments(const DataSource& source);

// Simulated data, which needs no file.
struct Demo {
    std::string path; // "demo:body"
    std::string title;
};

std::vector<Demo> demos();
bool is_demo(const std::string& path);

} // namespace tacet
