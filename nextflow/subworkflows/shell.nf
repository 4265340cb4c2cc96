// Users' text on its way into a command.

def quoted(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

// Split as a shell splits them. Once quoted again, nothing in them is run or expanded.
def words(text) {
    return text
        .toString()
        .findAll(/(?:'[^']*'|"[^"]*"|\S)+/)
        .collect { word -> word.replaceAll(/'([^']*)'|"([^"]*)"/, '$1$2') }
}
