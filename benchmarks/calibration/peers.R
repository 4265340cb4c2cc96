# Runs R's methods as their manuals advise. Each line of standard input names a method, a folder and
# how many genes to test. The folder has counts.tsv, subjects.txt, and for each test a design whose
# tested columns are named "tested". The answer is p.tsv in that folder.
suppressMessages({
  library(edgeR)
  library(lmerTest)
})

mixed_model_p <- function(y, x, subject, tested) {
  tryCatch(
    {
      control <- lmerControl(calc.derivs = FALSE, check.conv.singular = "ignore")
      fit <- suppressWarnings(lmer(y ~ 0 + x + (1 | subject), control = control))
      contestMD(fit, diag(ncol(x))[tested, , drop = FALSE])[["Pr(>F)"]]
    },
    error = function(problem) NA
  )
}

# A function from a design and its tested columns to p-values and the first column's estimates.
# The tests' designs span the same model, so weights, correlation and dispersions are found once.
tester <- function(method, data, x, subject, sampled) {
  if (method == "lmerTest") {
    logs <- cpm(data, log = TRUE)
    return(function(x, tested) {
      p <- rep(NA, nrow(logs))
      p[sampled] <- apply(logs[sampled, ], 1, mixed_model_p, x, subject, tested)
      cbind(p, NA)
    })
  }
  if (method == "edgeR") {
    data <- estimateDisp(data, x, tagwise = FALSE)
    return(function(x, tested) {
      table <- glmQLFTest(glmQLFit(data, x), tested)$table
      cbind(table$PValue, table[[1]])
    })
  }
  block <- if (method == "voomLmFit" && anyDuplicated(subject)) subject
  first <- if (method == "voomLmFit") voomLmFit(data, x, block = block, keep.EList = TRUE)
  logs <- if (is.null(first)) voom(data, x) else first$EList
  function(x, tested) {
    fit <- lmFit(logs, x, block = block, correlation = first$correlation)
    if (!is.null(first)) {
      fit$sigma <- first$sigma
      fit$df.residual <- first$df.residual
    }
    table <- topTable(eBayes(fit), tested, n = Inf, sort.by = "none")
    cbind(table$P.Value, table[[1]])
  }
}

answer <- function(method, folder, genes) {
  read <- function(name, ...) as.matrix(read.delim(file.path(folder, name), ...))
  counts <- read("counts.tsv", row.names = 1)
  designs <- lapply(list.files(folder, "^design"), read)
  kept <- filterByExpr(counts, read("means.tsv"))
  data <- calcNormFactors(DGEList(counts[kept, ]))
  subject <- readLines(file.path(folder, "subjects.txt"))
  test <- tester(method, data, designs[[1]], subject, which(kept) <= genes)
  out <- matrix(NA, nrow(counts), 2 * length(designs))
  out[kept, ] <- do.call(cbind, lapply(designs, \(x) test(x, grep("^tested", colnames(x)))))
  out
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  job <- strsplit(line, "\t")[[1]]
  used <- system.time(out <- suppressMessages(answer(job[1], job[2], as.integer(job[3]))))
  write.table(out, file.path(job[2], "p.tsv"), sep = "\t", row.names = FALSE, col.names = FALSE)
  cat(used[["user.self"]] + used[["sys.self"]], "\n")
  flush(stdout())
}
