//! The tree of a coordinate system's well-known text, in any of its dialects.

/// `KEYWORD["name", 1.5, CHILD[...]]`
#[derive(Default)]
pub(super) struct Node<'a> {
    keyword: &'a str,
    pub values: Vec<&'a str>,
    pub children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    /// A nameless node whose children are the text's systems. What is malformed is left out.
    pub fn parse(text: &'a str) -> Self {
        const DEEPEST: usize = 32;
        let (mut open, mut node) = (Vec::new(), Self::default());
        let (mut start, mut is_quoted) = (0, false);
        for (at, mark) in text.match_indices(['"', '[', '(', ']', ')', ',']) {
            is_quoted ^= mark == "\"";
            if is_quoted || mark == "\"" {
                continue;
            }
            let word = text[std::mem::replace(&mut start, at + 1)..at].trim().trim_matches('"');
            match mark {
                "[" | "(" if open.len() == DEEPEST => break,
                "[" | "(" => open
                    .push(std::mem::replace(&mut node, Self { keyword: word, ..Self::default() })),
                _ => {
                    node.values.extend((!word.is_empty()).then_some(word));
                    if let Some(parent) = open.pop_if(|_| mark != ",") {
                        let child = std::mem::replace(&mut node, parent);
                        node.children.push(child);
                    }
                }
            }
        }
        open.into_iter().rev().fold(node, |child, mut parent: Self| {
            parent.children.push(child);
            parent
        })
    }

    pub fn is(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(self.keyword))
    }

    pub fn name(&self) -> &'a str {
        self.values.first().unwrap_or(&"")
    }

    /// The number after its name.
    pub fn number(&self) -> Option<f64> {
        self.values.get(1)?.parse().ok()
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| child.is(keywords))
    }

    /// The first node with one of these keywords, at any depth.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.children
            .iter()
            .find_map(|it| if it.is(keywords) { Some(it) } else { it.find(keywords) })
    }
}
