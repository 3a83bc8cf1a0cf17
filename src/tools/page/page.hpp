// A run as one page: the files of web/, with the run inside as JSON. web/data.d.ts describes that JSON.
#pragma once

#include "tools/page/excerpt.hpp"

namespace tropism::page {

struct Page {
  std::string html;
  /// What it leaves out. The page says so too.
  std::vector<std::string> notes;
};

Page page_of(NodeRuns& runs, const Request& request, const Excerpt& excerpt);

std::vector<SourceFile> web_files();

}  // namespace tropism::page
