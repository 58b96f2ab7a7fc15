//! The markers that a model expects around one text, and around a pair.

use crate::base::error::{Result, fail};

const MOST_SLOTS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Id(u32),
    /// As `Id`, but left out if the text before it already ends with this id, like T5's `</s>`.
    Once(u32),
    /// The first text. `B` is the second of a pair.
    A,
    B,
}

/// A row's slots, each with its token type. BERT's for one text has `[CLS]`, `A` and `[SEP]`.
pub type Layout = Vec<(Slot, u8)>;

#[derive(Clone, PartialEq)]
pub struct Template {
    pub single: Layout,
    pub pair: Layout,
}

impl Default for Template {
    fn default() -> Self {
        Self { single: vec![(Slot::A, 0)], pair: vec![(Slot::A, 0), (Slot::B, 1)] }
    }
}

impl Template {
    /// `before A after` and `before A between B after`, all of type 0.
    pub fn around(before: &[u32], between: &[u32], after: &[u32]) -> Self {
        let ids = |ids: &[u32]| ids.iter().map(|&id| (Slot::Id(id), 0)).collect::<Layout>();
        let (a, b) = (vec![(Slot::A, 0)], vec![(Slot::B, 0)]);
        Self {
            single: [ids(before), a.clone(), ids(after)].concat(),
            pair: [ids(before), a, ids(between), b, ids(after)].concat(),
        }
    }

    pub fn bert(start: u32, end: u32) -> Self {
        let mut template = Self::around(&[start], &[end], &[end]);
        template.pair[3..].iter_mut().for_each(|slot| slot.1 = 1);
        template
    }

    /// `start A end` and `start A end start B end`, as in Llama. The second half has the type 1.
    pub fn around_each(start: Option<u32>, end: Option<u32>) -> Self {
        let marked = |text, type_id| {
            let slots = start.map(Slot::Id).into_iter().chain([text]).chain(end.map(Slot::Id));
            slots.map(|slot| (slot, type_id)).collect::<Layout>()
        };
        Self { single: marked(Slot::A, 0), pair: [marked(Slot::A, 0), marked(Slot::B, 1)].concat() }
    }

    pub fn roberta(start: u32, end: u32) -> Self {
        Self::around(&[start], &[end, end], &[end])
    }

    /// The marker that starts the row of a single text, if any does.
    pub fn opening(&self) -> Option<u32> {
        if let Slot::Id(id) = self.single.first()?.0 { Some(id) } else { None }
    }

    /// The marker that ends the row of a single text, if any does.
    pub fn closing(&self) -> Option<u32> {
        match self.single.last()?.0 {
            Slot::Id(id) | Slot::Once(id) => Some(id),
            Slot::A | Slot::B => None,
        }
    }

    /// Whether the two have the same markers in the same places, whatever their token types.
    pub fn has_slots_of(&self, other: &Self) -> bool {
        let slots = |layout: &Layout| {
            let plain = |slot| if let Slot::Once(id) = slot { Slot::Id(id) } else { slot };
            Vec::from_iter(layout.iter().map(|it| plain(it.0)))
        };
        slots(&self.single) == slots(&other.single) && slots(&self.pair) == slots(&other.pair)
    }

    /// Whether `add_bos_token` and `add_eos_token` can say all that it does.
    pub fn is_around_each(&self) -> bool {
        self.has_slots_of(&Self::around_each(self.opening(), self.closing()))
    }

    pub fn validate(&self, is_token: impl Fn(u32) -> bool) -> Result<()> {
        for (layout, second_texts) in [(&self.single, 0), (&self.pair, 1)] {
            Self::check_size(layout)?;
            let count = |wanted| layout.iter().filter(|(slot, _)| *slot == wanted).count();
            if count(Slot::A) != 1 || count(Slot::B) != second_texts {
                fail!(Vocabulary, "a template that does not hold each text once is not supported");
            }
            for &(slot, _) in layout {
                if let Slot::Id(id) | Slot::Once(id) = slot
                    && !is_token(id)
                {
                    fail!(Vocabulary, "the template holds the id {id}, which no token has");
                }
            }
        }
        Ok(())
    }

    pub fn check_size(layout: &Layout) -> Result<()> {
        if layout.len() > MOST_SLOTS {
            fail!(Limit, "a template holds more than {MOST_SLOTS} tokens");
        }
        Ok(())
    }
}
