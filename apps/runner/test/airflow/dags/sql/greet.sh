echo "{{ macros.loud.shout(params.city) }} {{ ds }} {% include 'sql/part.sh' %}"
