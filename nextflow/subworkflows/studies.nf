// The studies to analyse, from the parameters or from a list. All is checked before any task runs.

def readStudies(given) {
    def columns = ['id', 'counts', 'samples', 'tx2gene', 'annotation', 'gene_sets', 'subject', 'time', 'group', 'split_by', 'args']
    def shared = withFiles(columns.collectEntries { name -> [name, given[name]] }, null)
    def studies = [shared]
    if (given.studies) {
        def list = file(given.studies, checkIfExists: true)
        studies = readRows(list, columns).collect { row -> shared + [id: null] + withFiles(row, list.parent) }
    }
    studies.each { study -> checkStudy(study) }
    def repeated = studies.countBy { study -> study.id.toString().toLowerCase() }.findAll { _id, n -> n > 1 }
    if (repeated) {
        error("The list of studies has '${repeated.keySet().first()}' more than once. Give each its own id.")
    }
    return studies
}

// Each row's filled cells, by column name. The header is the first line that names `id`.
def readRows(list, columns) {
    def advice = "Save it as UTF-8 CSV or TSV, with a header that names id and some of: ${columns.drop(1).join(', ')}."
    def lines = list.getText('UTF-8').replace('\uFEFF', '').replace('\u00A0', ' ').readLines().findAll { line -> line =~ /[^\s,;"]/ }
    def above = lines.takeWhile { line -> !line.tokenize('\t,;').any { cell -> columnName(cell) == 'id' } }
    def table = lines.drop(above.size())
    if (table.size() < 2) {
        error("${list.name} needs a header and, below it, one row for each study. ${advice}")
    }
    def separator = table[0].find(/[\t,;]/) ?: ','
    def header = splitCells(table[0], separator).collect { cell -> columnName(cell) }
    above.each { line ->
        if (line.count(separator) >= header.size() - 1 && line.tokenize(separator).size() > 1) {
            error("${list.name} has a line above its header that looks like a study. Move it below, or delete it: ${line}")
        }
        log.warn("${list.name}: skipped a line above the header: ${line}")
    }
    def repeated = columns.find { name -> header.count(name) > 1 }
    if (repeated) {
        error("${list.name} has more than one column headed '${repeated}'. Keep one.")
    }
    return table.drop(1).collect { line ->
        def filled = splitCells(line, separator).withIndex().findAll { cell, _i -> cell }.collectEntries { cell, i -> [header[i] ?: '', cell] }
        if (filled.containsKey('')) {
            error("${list.name} has '${filled['']}' under no heading. Name its column, or put double quotes around a cell that holds '${separator}'.")
        }
        def unknown = filled.keySet() - columns
        if (unknown) {
            error("${list.name} has a column headed '${unknown.first()}'. ${advice}")
        }
        filled
    }
}

def columnName(cell) {
    return cell.replace('"', '').trim().toLowerCase().replaceAll(/[ -]+/, '_')
}

// Nextflow's splitCsv cuts a quoted cell in two if a space precedes it, and refuses doubled quotes.
def splitCells(line, separator) {
    return (line + separator).findAll("( *(\"[^\"]*\")+ *|[^${separator}]*)${separator}").collect { match ->
        def cell = match.substring(0, match.size() - 1).trim()
        if (cell.count('"') % 2 != 0) {
            error("The list of studies has an unclosed double quote in: ${line}\nPut quotes around whole cells, and keep each study on one line.")
        }
        cell ==~ /("[^"]*")+/ ? cell.substring(1, cell.size() - 1).replace('""', '"').trim() : cell
    }
}

// Relative paths start from `folder`, if there is one. Counts and gene sets may be patterns.
def withFiles(study, folder) {
    def located = study.subMap('counts', 'samples', 'tx2gene', 'annotation', 'gene_sets').findAll { _name, paths -> paths }.collectEntries { name, paths ->
        def found = [paths].flatten().collectMany { path ->
            def relative = folder && !(path =~ /^(\/|\w+:\/\/)/)
            files(relative ? "${folder.toUriString()}/${path}" : "${path}", checkIfExists: true, type: 'any').sort()
        }
        [name, found]
    }
    return study + located
}

def checkStudy(study) {
    if (!study.id || !(study.id ==~ /[A-Za-z0-9][\w-]*/)) {
        error("A study's id names its folder, so make it of letters, digits, '_' and '-'. Found '${study.id ?: ''}'.")
    }
    if (!study.counts && !study.samples) {
        error("'${study.id}' has no counts and no samples. Give --counts and --samples, or columns of those names in the list of studies.")
    }
    // A task would not see these files in a container, nor -resume a change in them.
    def misplaced = (study.args ?: '').find(/(?<!\S)['"]?--(annotation|gene-sets)\b/) { _all, name -> name }
    if (misplaced) {
        error("Give --${misplaced.replace('-', '_')} as a parameter of the workflow, and not in args.")
    }
}
