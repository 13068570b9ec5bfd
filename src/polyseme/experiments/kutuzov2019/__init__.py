"""To Lemmatize or Not to Lemmatize (Kutuzov and Kuzmenko 2019)."""
