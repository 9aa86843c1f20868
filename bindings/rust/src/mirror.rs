//! Macros that declare copies of the C headers' types, with what `header_tests` needs to check them.

/// A struct with the layout of the C one whose name comes first.
macro_rules! c_struct {
    ($c_name:literal, $(#[$about:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_about:meta])* $field:ident: $type:ty,)*
    }) => {
        $(#[$about])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug)]
        $visibility struct $name {
            $($(#[$field_about])* pub $field: $type,)*
        }

        #[cfg(test)]
        impl $name {
            /// C expressions, and the values that they have in Rust.
            pub(crate) fn facts() -> Vec<(String, usize)> {
                let c_name = $c_name;
                let mut facts = vec![
                    (format!("sizeof({c_name})"), size_of::<Self>()),
                    (format!("_Alignof({c_name})"), align_of::<Self>()),
                ];
                $(
                    let field = stringify!($field);
                    let offset = std::mem::offset_of!(Self, $field);
                    facts.push((format!("offsetof({c_name}, {field})"), offset));
                    facts.push((format!("sizeof((({c_name} *)0)->{field})"), size_of::<$type>()));
                )*
                facts
            }
        }
    };
}

/// An enum whose values are those of C constants.
macro_rules! c_enum {
    ($(#[$about:meta])* pub enum $name:ident {
        $($(#[$variant_about:meta])* $variant:ident = $value:literal as $c_name:ident,)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_about])* $variant = $value,)*
        }

        impl $name {
            /// The library is built with the crate, so it gives no other values.
            pub(crate) fn from_raw(raw: u32) -> Self {
                match raw {
                    $($value => Self::$variant,)*
                    _ => unreachable!("the C library gave {raw} for {}", stringify!($name)),
                }
            }

            #[cfg(test)]
            pub(crate) fn facts() -> Vec<(String, usize)> {
                vec![$((stringify!($c_name).to_owned(), $value),)*]
            }
        }
    };
}

/// Constants whose C names have `HWTALLY_` in front.
macro_rules! c_constants {
    ($($(#[$about:meta])* $visibility:vis const $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[$about])* $visibility const $name: $type = $value;)*

        #[cfg(test)]
        pub(crate) fn constant_facts() -> Vec<(String, usize)> {
            vec![$((concat!("HWTALLY_", stringify!($name)).to_owned(), $name as usize),)*]
        }
    };
}
